// Uses both installed libraries. Its argument is an estimator's address.

#include <iostream>

#include "client/library/estimator_client.h"
#include "estimator_core/resources/quantity.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto estimator = plimsoll::client::Connect(argv[1], {.timeout = absl::Minutes(1)}).value();
  std::cout << estimator->ListClusters().value().clusters(0).name() << " "
            << plimsoll::Quantity::Parse("1.5").value().millis() << "\n";
}
