/* Child processes: shell commands, and servers, none of which outlives the benchmark. */
#pragma once

#include "tests/bench/bench.h"

#include <sys/types.h>

/* Runs a bash command, all of which must succeed, and returns the seconds that it took. */
double process_shell(const char *command);

/* The first line that a bash command prints. */
Text process_output(const char *command);

/* Starts a bash command in the background. Begin it with `exec` to get the program's own id. */
pid_t process_start(const char *command);

/* Whether it is still going. If it has ended, it must have succeeded. */
bool process_running(pid_t process);

/* Waits for it to succeed. */
void process_wait(pid_t process);

/* Sends SIGTERM and waits. */
void process_stop(pid_t process);
void process_stop_all(void);

double process_cpu_seconds(pid_t process);

/* The most that it has had resident, in bytes. */
double process_peak_memory(pid_t process);
