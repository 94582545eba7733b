#define CATCH_CONFIG_RUNNER
#include "core/topology.hpp"
#include "support/catch.hpp"

int main(int argc, char** argv) {
  spbench::Topology::current();
  return Catch::Session().run(argc, argv);
}
