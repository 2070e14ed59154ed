/* Runs the real skerry program to its end, in the scratch folder, where ./data is scratch->data. */
#pragma once

#include "server/scratch.h"

enum { PROGRAM_OUTPUT_SIZE = 16384 };

struct program_run {
    int status;
    char out[PROGRAM_OUTPUT_SIZE];
    char err[PROGRAM_OUTPUT_SIZE];
};

/* `arguments` ends with NULL. */
struct program_run program_run(const struct scratch *scratch, const char *input,
                               const char *const *arguments);

#define SKERRY(scratch, input, ...)                                                                \
    program_run(scratch, input, (const char *const[]){__VA_ARGS__, NULL})

/* Checks the status, and that `words` are on the stream which goes with it while the other is
 * empty. Shows both if not. */
#define assert_run(run, status, words) assert_true(program_ended_with(run, status, words))
bool program_ended_with(struct program_run run, int status, const char *words);

/* Opens the world afresh and tries the name and password. */
bool program_user_can_log_in(struct scratch *scratch, const char *name, const char *password);
