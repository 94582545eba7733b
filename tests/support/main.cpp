#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"
#include "system/topology.hpp"

int main(int argc, char** argv) {
  spbench::Topology::current();
  return Catch::Session().run(argc, argv);
}
