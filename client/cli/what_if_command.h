#pragma once

#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/cli/all_clusters.h"
#include "client/cli/gate.h"
#include "client/cli/outcome_output.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::cli {

template <typename Response>
struct ClusterAnswer {
  // Empty without --all-clusters.
  std::string cluster;
  absl::StatusOr<Response> response;

  std::string Of(const std::string& what) const {
    return cluster.empty() ? what : absl::StrCat(what, " in ", cluster);
  }
};

// What survive and rollout have in common: one question, for one cluster or for each of many.
struct WhatIfCommand {
  std::string output;
  bool strict = false;
  SuggestOption suggest;
  ClusterSource cluster;
  EstimatorSource estimator{.client = {.timeout = absl::Minutes(2)}};
  AllClusters all_clusters;

  void AddLastFlags(FlagSet& flags) {
    flags.Section("The answer");
    flags.Add("-o,--output", output, "json or yaml, for programs");
    flags.Add("--strict", strict, "Exit with 2 if the outcome is not exact");
    suggest.AddFlag(flags);
    cluster.AddFlags(flags);
    estimator.AddFlags(flags);
    all_clusters.AddFlags(flags);
  }

  void Validate(Problems& problems) const {
    ValidateOutput(output, problems);
    estimator.ValidateAsOnlySource(cluster, problems);
    all_clusters.Validate(cluster, estimator, problems);
    if (!all_clusters.dir.empty() && (cluster.NamesKubeconfig() || !cluster.snapshot_files.empty()))
      problems.emplace_back(
          "choose one cluster: --clusters-dir, --snapshot, or --kubeconfig and --context");
  }

  // The error of a single cluster is the result's. With --all-clusters each answer has its own.
  template <typename Request, typename Response>
  absl::StatusOr<std::vector<ClusterAnswer<Response>>> Ask(
      absl::StatusOr<Response> (client::Estimator::*call)(const Request&), Request request,
      const Needs& needs) const {
    request.set_suggest_seconds(suggest.seconds());
    request.set_cluster(estimator.cluster_name);
    std::vector<ClusterAnswer<Response>> answers;
    if (!all_clusters.wanted) {
      PLIMSOLL_ASSIGN_OR_RETURN(const auto only, estimator.Open(cluster, needs));
      PLIMSOLL_ASSIGN_OR_RETURN(answers.emplace_back().response, ((*only).*call)(request));
      return answers;
    }
    PLIMSOLL_ASSIGN_OR_RETURN(const auto members, all_clusters.List(cluster, estimator, needs));
    answers.resize(members.size());
    ForEachAtOnce(members.size(), [&](size_t i) {
      Request own = request;
      own.set_cluster(members[i].name);
      const auto opened = members[i].open();
      answers[i] = {members[i].name, opened.ok() ? ((**opened).*call)(own) : opened.status()};
    });
    return answers;
  }

  // Prints the answers and their warnings. `as_text` and `as_document` take one response.
  template <typename Response>
  void Print(const std::vector<ClusterAnswer<Response>>& answers, auto as_text, auto as_document,
             Gate& gate) const {
    std::vector<std::string> parts;
    kube::Json items = kube::Json::array();
    for (const auto& [name, response] : answers) {
      kube::Json& item = items.emplace_back(
          name.empty() ? kube::Json::object() : kube::Json{{"cluster", Printable(name)}});
      const std::string heading =
          name.empty() ? "" : absl::StrCat("Cluster ", Printable(name), "\n");
      if (!response.ok()) {
        item["error"] = Printable(response.status().message());
        parts.push_back(
            absl::StrCat(heading, "No answer: ", Printable(response.status().message()), "\n"));
        continue;
      }
      gate.Add(response->freshness(), name);
      for (const std::string& warning : response->warnings())
        Warn(name.empty() ? warning : absl::StrCat(name, ": ", warning));
      parts.push_back(heading + as_text(*response));
      item.update(as_document(*response));
      item.update({{"notModelled", ListOf(response->not_modelled())},
                   {"warnings", ListOf(response->warnings())}});
      if (response->freshness().stale())
        item["staleSeconds"] = std::floor(response->freshness().age_seconds());
    }
    std::cout << (output.empty()
                      ? absl::StrJoin(parts, "\n")
                      : FormatDocument(
                            all_clusters.wanted ? kube::Json{{"items", items}} : items[0], output));
  }
};

}  // namespace plimsoll::cli
