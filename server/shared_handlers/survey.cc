#include "server/shared_handlers/survey.h"

#include "estimator_core/base/errors.h"
#include "estimator_core/rules/set_aside.h"
#include "estimator_core/survey/areas.h"
#include "estimator_core/survey/headroom.h"
#include "server/shared_handlers/outcome.h"
#include "support/cores.h"

namespace plimsoll::internal {
namespace {

void FillSize(PodSize size, v1::SurveyResponse::PodSize& out) {
  out.set_cpu(static_cast<double>(size.cpu) / 1000);
  out.set_memory(static_cast<double>(size.memory));
}

void FillArea(const Area& area, v1::SurveyResponse::Area& out) {
  out.set_scope(area.scope);
  out.set_name(Printable(area.name));
  out.set_nodes(area.nodes);
  for (const ResourceUse& use : area.resources) {
    if (use.allocatable == 0) continue;
    const double unit = use.name == kCpu ? 1000 : 1;
    v1::SurveyResponse::Resource& row = *out.add_resources();
    row.set_name(Printable(use.name));
    row.set_allocatable(use.allocatable / unit);
    row.set_free(use.free / unit);
    row.set_stranded(use.stranded / unit);
  }
  FillSize(area.most_cpu, *out.mutable_most_cpu());
  FillSize(area.most_memory, *out.mutable_most_memory());
}

void FillAreas(const AreaSurvey& survey, v1::SurveyResponse& out) {
  for (const Area& area : survey.areas) FillArea(area, *out.add_areas());
  for (const NodeUse& use : survey.nodes) {
    v1::SurveyResponse::Node& row = *out.add_nodes();
    row.set_name(Printable(use.node->name));
    row.set_pool(Printable(use.pool));
    row.set_zone(Printable(use.zone));
    row.set_open(use.is_open);
    row.set_pods(ClampToCount(use.pods));
    row.set_cpu(use.cpu);
    row.set_memory(use.memory);
  }
  FillSize(survey.usual_pod, *out.mutable_usual_pod());
  for (const auto& [size, fit] : survey.sizes) {
    v1::SurveyResponse::PodSize& row = *out.add_sizes();
    FillSize(size, row);
    row.set_fit(fit);
  }
}

bool HasObject(const Snapshot& snapshot, const WorkloadName& name) {
  const std::optional<Kind> kind = FindKind(name.group, name.kind);
  return kind && snapshot.workloads.Find(WorkloadKey(*kind, name.name_space, name.name)) != nullptr;
}

}  // namespace

absl::StatusOr<v1::SurveyResponse> AnswerSurvey(const server::Clusters& clusters,
                                                const v1::SurveyRequest& request,
                                                ShouldStop should_stop) {
  constexpr size_t kMostListed = 50'000;
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters.Pin(clusters.OrSole(request.cluster())));
  if (!request.pool_label().empty() && snapshot->nodes->Labelled(request.pool_label()).all.empty())
    return absl::NotFoundError("no node has the label " + Quoted(request.pool_label()));
  PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<WorkloadHeadroom> workloads,
                            SurveyWorkloads(*snapshot, should_stop, UsableThreads()));
  v1::SurveyResponse response;
  FillAreas(SurveyAreas(*snapshot, request.pool_label()), response);
  for (const WorkloadHeadroom& workload : absl::MakeSpan(workloads).subspan(0, kMostListed)) {
    v1::SurveyResponse::Workload& row = *response.add_workloads();
    FillName(workload.name, row);
    row.set_pods(ClampToCount(workload.pods));
    row.set_more_replicas(workload.more.sets);
    row.set_exact(workload.more.exact);
    server::FillReason(workload.more.limited_by, *row.mutable_limited_by());
    FillStrings(workload.more.not_modelled, *row.mutable_not_modelled());
    row.set_has_object(HasObject(*snapshot, workload.name));
  }
  std::vector<std::string> left_out;
  NoteSetAsideOn(*snapshot, snapshot->nodes->All(), left_out);
  for (const std::string& what : left_out)
    response.add_warnings("the figures leave out " + Printable(what));
  if (!snapshot->Lists(Kind::kPod))
    response.add_warnings("there are no pods, so every node counts as empty");
  if (workloads.size() > kMostListed)
    response.add_warnings(
        absl::StrCat("only ", kMostListed, " of ", workloads.size(), " workloads are listed"));
  return response;
}

}  // namespace plimsoll::internal
