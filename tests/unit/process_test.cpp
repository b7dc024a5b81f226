#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/process/process_runner.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

Command shell(const std::string& script) {
  return {.argv = {"sh", "-c", script}};
}

bool is_running(const std::string& pid) {
  return kill(std::stoi(pid), 0) == 0;
}

class Running : public InFolder {
 protected:
  // A make that started the tests would otherwise set the number of slots.
  Running() {
    unsetenv("MAKEFLAGS");
    runner.emplace(2, 60);
  }

  std::optional<ProcessRunner> runner;
};

TEST_F(Running, ACommandGivesItsExitCodeAndBothStreams) {
  const Finished finished = runner->run(shell("echo out; echo err >&2; exit 7"));
  EXPECT_EQ(finished.out, "out\n");
  EXPECT_EQ(finished.err, "err\n");
  EXPECT_EQ(finished.status(), "exited with status 7");
  EXPECT_FALSE(finished.ok());
}

TEST_F(Running, ACommandGetsItsFolderEnvironmentAndInput) {
  Command command = shell("pwd -P; read -r line; echo $NAME $line");
  command.cwd = folder();
  command.env = std::make_shared<Variables>(Variables{{"NAME", "value"}});
  command.input = "typed\n";
  EXPECT_EQ(runner->run(command).out, folder().string() + "\nvalue typed\n");
}

TEST_F(Running, AMissingProgramIsToldFromOneThatExitsWith127) {
  EXPECT_EQ(runner->run({.argv = {folder() / "absent"}}).trouble,
            "could not be started: No such file or directory");
  EXPECT_EQ(runner->run(shell("exit 127")).trouble, "");
}

TEST_F(Running, AKilledCommandNamesTheSignal) {
  EXPECT_EQ(runner->run(shell("kill -KILL $$")).trouble, "was killed by signal 9 (Killed)");
}

TEST_F(Running, ASlowCommandIsStoppedAtItsTimeout) {
  Command command = shell("echo $$; exec sleep 100");
  command.timeout = 1;
  const Finished finished = runner->run(command);
  EXPECT_EQ(finished.trouble, "timed out after 1 s and was stopped");
  EXPECT_FALSE(is_running(finished.out));
}

TEST_F(Running, EndlessOutputIsStopped) {
  EXPECT_EQ(runner->run({.argv = {"yes"}}).trouble, "printed more than 32 MiB and was stopped");
}

TEST_F(Running, WhatACommandLeavesBehindEndsWithIt) {
  const Finished finished = runner->run(shell("sleep 100 & echo $!"));
  EXPECT_TRUE(finished.ok());
  EXPECT_FALSE(is_running(finished.out));
}

TEST_F(Running, ACallbackMaySubmitMore) {
  std::string seen;
  runner->submit(shell("echo one"), [&](const Finished& first) {
    seen += first.out;
    runner->submit(shell("echo two"), [&](const Finished& second) { seen += second.out; });
  });
  runner->wait();
  EXPECT_EQ(seen, "one\ntwo\n");
}

TEST_F(Running, AFaultInACallbackEndsTheOtherChildren) {
  const std::string pid_file = folder() / "pid";
  runner->submit(shell("echo $$ >" + pid_file + "; exec sleep 100"), [](const Finished&) {});
  runner->submit(shell("until [ -s " + pid_file + " ]; do sleep 0.01; done"),
                 [](const Finished&) { throw broken("fault"); });
  EXPECT_EQ(error_of(Exit::broken, [&] { runner->wait(); }), "fault");
  EXPECT_FALSE(is_running(read_file(pid_file)));
}

using Slots = InFolder;

TEST_F(Slots, TheUsersLimitWinsOverMakeflags) {
  EXPECT_EQ(JobSlots(0, "k -j37").limit(), 37U);
  JobSlots slots(2, "-j37");
  EXPECT_TRUE(slots.acquire(1));
  EXPECT_FALSE(slots.acquire(2));
}

TEST_F(Slots, AVariableInMakeflagsIsNoOption) {
  EXPECT_EQ(JobSlots(0, "-j3 -- X=a -j37").limit(), 3U);
}

TEST_F(Slots, AJobserverThatMakeHidLeavesOneSlot) {
  EXPECT_EQ(JobSlots(0, "-j8 --jobserver-auth=900,901").limit(), 1U);
}

TEST_F(Slots, EachChildButTheFirstTakesATokenThatIsGivenBack) {
  const std::string fifo = folder() / "fifo";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  const Fd pipe(open(fifo.c_str(), O_RDWR | O_NONBLOCK));
  ASSERT_TRUE(write_all(pipe.get(), "ab"));
  for (const auto& auth : {"fifo:" + fifo, fmt::format("{0},{0}", pipe.get())}) {
    JobSlots slots(0, "-j8 --jobserver-auth=" + auth);
    size_t running = 0;
    while (slots.acquire(running)) ++running;
    EXPECT_EQ(running, 3U) << auth;
  }
  std::array<char, 8> left{};
  EXPECT_EQ(read(pipe.get(), left.data(), left.size() - 1), 2);
  EXPECT_STREQ(left.data(), "ab");
}

}  // namespace
}  // namespace kfeat
