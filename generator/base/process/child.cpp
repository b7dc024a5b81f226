#include "base/process/child.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace kfeat {
namespace {

// Preprocessed headers arrive on standard output, and diagnostics on standard error.
constexpr std::array<size_t, 2> kOutputLimits = {size_t{32} << 20, size_t{16} << 20};

struct Pipe {
  Fd read;
  Fd write;
};

Pipe make_pipe() {
  std::array<int, 2> fds{};
  if (pipe2(fds.data(), O_CLOEXEC) != 0) throw broken("cannot make a pipe: {}", strerror(errno));
  return {Fd(fds[0]), Fd(fds[1])};
}

Fd make_input(std::string_view input) {
  Fd fd(memfd_create("input", MFD_CLOEXEC));
  if (!fd || !write_all(fd.get(), input) || lseek(fd.get(), 0, SEEK_SET) != 0) {
    throw broken("cannot buffer a command's input: {}", strerror(errno));
  }
  return fd;
}

std::vector<char*> pointers(Strings& strings) {
  std::vector<char*> result;
  for (auto& text : strings) result.push_back(text.data());
  result.push_back(nullptr);
  return result;
}

}  // namespace

Child::Child(const Command& command, int timeout, bool held)
    : timeout_(timeout), on_output_(command.on_output) {
  Strings argv = command.argv;
  Strings env;
  for (const auto& [name, value] : command.env ? *command.env : current_environment()) {
    env.push_back(fmt::format("{}={}", name, value));
  }
  const auto argv_pointers = pointers(argv);
  const auto env_pointers = pointers(env);
  Pipe in = held ? make_pipe() : Pipe{make_input(command.input), Fd()};
  hold_ = std::move(in.write);
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  Pipe failure = make_pipe();

  // fork() would copy the page tables of the header index for every compile, and posix_spawn()
  // cannot ask for a signal when the parent dies. The child must only make system calls.
  const pid_t pid = vfork();
  if (pid < 0) throw broken("cannot start {}: {}", argv[0], strerror(errno));
  if (pid == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(in.read.get(), STDIN_FILENO);
    dup2(out.write.get(), STDOUT_FILENO);
    dup2(err.write.get(), STDERR_FILENO);
    if (command.cwd.empty() || chdir(command.cwd.c_str()) == 0) {
      execvpe(argv_pointers[0], argv_pointers.data(), env_pointers.data());
    }
    const int cause = errno;
    [[maybe_unused]] const ssize_t ignored = write(failure.write.get(), &cause, sizeof(cause));
    _exit(127);
  }
  pid_ = pid;
  failure.write = Fd();
  if (int cause = 0; read(failure.read.get(), &cause, sizeof(cause)) > 0) {
    stop(Ending::not_started, fmt::format("could not be started: {}", strerror(cause)));
  }
  pipes_ = {std::move(out.read), std::move(err.read)};
  for (const auto& pipe : pipes_) fcntl(pipe.get(), F_SETFL, O_NONBLOCK);
}

void Child::release() {
  hold_ = Fd();
  start_ = std::chrono::steady_clock::now();
}

void Child::stop(Ending ending, std::string trouble) {
  result_.ending = ending;
  result_.trouble = std::move(trouble);
}

void Child::drain() {
  static thread_local std::array<char, 65536> buffer;
  for (size_t i = 0; i < pipes_.size(); ++i) {
    std::string& text = i == 0 ? result_.out : result_.err;
    while (pipes_[i] && result_.exited()) {
      const ssize_t got = read(pipes_[i].get(), buffer.data(), buffer.size());
      if (got < 0) break;
      if (got == 0) pipes_[i] = Fd();
      if (text.size() + static_cast<size_t>(got) > kOutputLimits[i]) {
        stop(Ending::printed_too_much,
             fmt::format("printed more than {} MiB and was stopped", kOutputLimits[i] >> 20));
      } else {
        text.append(buffer.data(), static_cast<size_t>(got));
        if (i == 0 && on_output_) on_output_({buffer.data(), static_cast<size_t>(got)});
      }
    }
  }
}

bool Child::poll() {
  int status = 0;
  const bool exited = waitpid(pid_, &status, WNOHANG) == pid_;
  drain();
  if (!result_.exited()) return true;
  if (exited && WIFSIGNALED(status)) {
    stop(Ending::killed, fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                                     strsignal(WTERMSIG(status))));
  } else if (exited) {
    result_.code = WEXITSTATUS(status);
  } else if (std::chrono::steady_clock::now() - start_ > std::chrono::seconds(timeout_)) {
    stop(Ending::timed_out, fmt::format("timed out after {} s and was stopped", timeout_));
  }
  return exited || !result_.exited();
}

// The runner makes this process a subreaper, so waiting for the group covers grandchildren, and
// none of them can still be writing when the temporary folder is removed.
void Child::end_group() {
  if (pid_ <= 0 || kill(-pid_, SIGTERM) != 0) return;
  constexpr int kGraceMs = 2000;
  for (int waited = 0; waited < 2 * kGraceMs;) {
    const pid_t reaped = waitpid(-pid_, nullptr, WNOHANG);
    if (reaped < 0) break;
    if (reaped > 0) continue;
    if (++waited == kGraceMs) kill(-pid_, SIGKILL);
    usleep(1000);
  }
}

}  // namespace kfeat
