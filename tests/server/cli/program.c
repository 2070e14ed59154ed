/* The program's streams are files, so no pipe can fill up. */
#include "server/cli/program.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 16, STREAM_COUNT = 3 };

static void read_back(FILE *file, char *text)
{
    rewind(file);
    text[fread(text, 1, PROGRAM_OUTPUT_SIZE - 1, file)] = '\0';
}

struct program_run program_run(const struct scratch *scratch, const char *input,
                               const char *const *arguments)
{
    char *all[MAX_ARGUMENTS + 4] = {SKERRY_PROGRAM};
    size_t count = 0;
    for (; arguments[count]; count++) {
        assert_true(count < MAX_ARGUMENTS);
        all[count + 1] = (char *)arguments[count];
    }
    struct scratch_path url;
    if (scratch_uses_postgres()) {
        url = scratch_postgres_url(scratch);
        all[count + 1] = "--database";
        all[count + 2] = url.text;
    }

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, scratch->folder.text);
    FILE *streams[STREAM_COUNT];
    for (int i = 0; i < STREAM_COUNT; i++) {
        streams[i] = tmpfile();
        assert_non_null(streams[i]);
        posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
    }
    fputs(input, streams[STDIN_FILENO]);
    rewind(streams[STDIN_FILENO]);

    pid_t child;
    int status;
    assert_int_equal(posix_spawn(&child, all[0], &actions, NULL, all, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    posix_spawn_file_actions_destroy(&actions);

    struct program_run run = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1};
    read_back(streams[STDOUT_FILENO], run.out);
    read_back(streams[STDERR_FILENO], run.err);
    for (int i = 0; i < STREAM_COUNT; i++)
        fclose(streams[i]);
    return run;
}

bool program_ended_with(struct program_run run, int status, const char *words)
{
    const char *spoken = status == 0 ? run.out : run.err, *silent = status == 0 ? run.err : run.out;
    if (run.status == status && strstr(spoken, words) && !*silent)
        return true;
    print_error("status %d\nout: %s\nerr: %s\n", run.status, run.out, run.err);
    return false;
}

bool program_user_can_log_in(struct scratch *scratch, const char *name, const char *password)
{
    scratch_reopen(scratch);
    struct account_name parsed;
    struct account account;
    const struct password_digest digest = password_digest_of(password);
    return account_name_parse(name, &parsed, &scratch->error) &&
           accounts_authenticate(scratch->db, &parsed, &digest, &account, &scratch->error);
}
