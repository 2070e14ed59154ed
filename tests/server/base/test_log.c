/* The log, read back from a file that stands in for standard error. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "server/scratch.h"

enum { THREAD_COUNT = 4, LINES_PER_THREAD = 200, DATE_SIZE = sizeof "2030-01-31T12:00:00Z" };

static FILE *capture_log(const struct scratch *scratch, void (*write_lines)(void))
{
    FILE *file = fopen(scratch_path(scratch, "log").text, "w+");
    assert_non_null(file);
    const int saved = dup(STDERR_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    write_lines();
    dup2(saved, STDERR_FILENO);
    close(saved);
    rewind(file);
    return file;
}

static void assert_next_line(FILE *file, const char *expected)
{
    char line[256];
    assert_non_null(fgets(line, sizeof line, file));
    assert_string_equal(line + DATE_SIZE, expected);
}

static void assert_ends(FILE *file)
{
    assert_int_equal(fgetc(file), EOF);
    fclose(file);
}

static void write_at_each_level(void)
{
    log_debug("hidden at first");
    log_set_level(LOG_LEVEL_WARNING);
    log_info("hidden now");
    log_warning("shown");
    log_error("shown too");
    log_set_level(LOG_LEVEL_INFO);
}

static void lines_below_the_level_are_dropped(void **state)
{
    FILE *file = capture_log(*state, write_at_each_level);
    assert_next_line(file, "warning: shown\n");
    assert_next_line(file, "error: shown too\n");
    assert_ends(file);
}

static void write_forgery(void)
{
    log_info("%s logged in", "Eve\nerror: %n\x1b[2J");
}

static void a_users_text_cannot_forge_a_line(void **state)
{
    FILE *file = capture_log(*state, write_forgery);
    assert_next_line(file, "info: Eve\\x0aerror: %n\\x1b[2J logged in\n");
    assert_ends(file);
}

static void write_as_a_service(void)
{
    struct stat status;
    fstat(STDERR_FILENO, &status);
    char stream[64];
    snprintf(stream, sizeof stream, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    setenv("JOURNAL_STREAM", stream, true);
    log_set_format(LOG_FORMAT_TEXT);
    log_warning("%s", "a\n<0>b");
    log_set_format(LOG_FORMAT_JSON);
    log_error("c");
    setenv("JOURNAL_STREAM", "1:2", true);
    log_set_format(LOG_FORMAT_TEXT);
    log_info("inherited");
}

static void the_journal_is_told_each_lines_level(void **state)
{
    FILE *file = capture_log(*state, write_as_a_service);
    char line[256];
    assert_string_equal(fgets(line, sizeof line, file), "<4>a\\x0a<0>b\n");
    assert_memory_equal(fgets(line, sizeof line, file), "<3>{\"time\":", strlen("<3>{\"time\":"));
    assert_next_line(file, "info: inherited\n");
    assert_ends(file);
}

static void *write_many(void *context)
{
    for (int i = 0; i < LINES_PER_THREAD; i++)
        log_info("one %s line", "whole");
    return context;
}

static void write_from_threads(void)
{
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_create(&threads[i], NULL, write_many, NULL);
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
}

static void lines_from_several_threads_stay_whole(void **state)
{
    FILE *file = capture_log(*state, write_from_threads);
    for (int i = 0; i < THREAD_COUNT * LINES_PER_THREAD; i++)
        assert_next_line(file, "info: one whole line\n");
    assert_ends(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(lines_below_the_level_are_dropped),
        FOLDER_TEST(a_users_text_cannot_forge_a_line),
        FOLDER_TEST(the_journal_is_told_each_lines_level),
        FOLDER_TEST(lines_from_several_threads_stay_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
