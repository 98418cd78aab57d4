// How the lists of a report's clusters are shown to people.
#pragma once

#include <string>
#include <vector>

#include "kube/files/documents.h"

namespace plimsoll::internal {

struct ReportColumn {
  // kAmount is in the unit of the row's `resource`.
  enum class Unit : uint8_t { kText, kNumber, kBytes, kPercent, kAmount };

  const char* key;
  const char* heading;
  Unit unit = Unit::kText;

  std::string TextIn(const kube::Json& row) const;
};

struct ReportTable {
  const char* key;
  const char* title;
  // In place of a table with no rows.
  const char* if_empty;
  std::vector<ReportColumn> columns;
  // It has a row for each node or pod size, which is too much to read through.
  bool is_detail = false;

  // Empty if the cluster has rows to show.
  std::string WhyNoRows(const kube::Json& cluster) const;
};

// In the order in which they are shown.
const std::vector<ReportTable>& ReportTables();

// To four digits or so, with no exponent.
std::string NumberText(double number);
// Such as "1.5Gi".
std::string BytesText(double bytes);
// A sentence on the cluster's size, or on why it is unknown.
std::string SummaryOf(const kube::Json& cluster);

}  // namespace plimsoll::internal
