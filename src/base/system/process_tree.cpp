#include "base/system/process_tree.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace spbench {
namespace {

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    // The file reads "pid (name) state parent ...", and the name may hold any character.
    std::string status;
    std::getline(std::ifstream(entry.path() / "stat"), status, '\0');
    pid_t process = 0;
    char state = 0;
    pid_t its_parent = 0;
    std::istringstream(status) >> process;
    std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> its_parent;
    if (process > 0 && its_parent == parent) children.push_back(process);
  }
  return children;
}

}  // namespace

void kill_process_tree(pid_t root) {
  // Stopped first, so that it starts no more, and its children keep their parent.
  kill(root, SIGSTOP);
  for (const pid_t child : children_of(root)) kill_process_tree(child);
  kill(root, SIGKILL);
}

}  // namespace spbench
