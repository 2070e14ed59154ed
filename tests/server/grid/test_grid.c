/* The data folder and the job queues. */
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grid/estate.h"
#include "grid/regions.h"
#include "server/scratch.h"

enum { NOBODY = 65534, JOB_COUNT = 200, OPENER_COUNT = 4 };

static bool can_open(struct scratch *scratch, const char *folder)
{
    struct grid *grid = grid_open(folder, &scratch->error);
    grid_close(grid);
    return grid != NULL;
}

static void a_fresh_world_has_one_region_and_no_owner(void **state)
{
    struct scratch *scratch = *state;
    struct region_record first, again;
    assert_succeeds(scratch, regions_find_default(scratch->db, &first, &scratch->error));
    assert_string_equal(first.name, "Welcome");
    assert_int_equal(first.size_m, 256);
    assert_int_equal(first.ordinal, 0);
    assert_int_equal(region_record_handle(&first), lludp_region_handle(256000, 256000));

    scratch_reopen(scratch);
    assert_succeeds(scratch, regions_find_default(scratch->db, &again, &scratch->error));
    assert_true(lludp_uuid_equal(first.id, again.id));
    struct estate estate;
    assert_succeeds(scratch, estate_load(scratch->db, first.estate_id, &estate, &scratch->error));
    assert_true(lludp_uuid_is_null(estate.owner_id));
    assert_false(estate_is_managed_by(&estate, estate.owner_id));
}

static void the_folder_and_its_files_are_private_whatever_the_umask(void **state)
{
    scratch_skip_on_postgres("there is no data folder");
    struct scratch *scratch = *state;
    scratch->data = scratch_path(scratch, "not/yet/there/");
    const mode_t usual = umask(0);
    scratch_reopen(scratch);
    umask(usual);

    DIR *folder = opendir(scratch->data.text);
    assert_non_null(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); count++) {
        struct stat status;
        assert_int_equal(fstatat(dirfd(folder), entry->d_name, &status, 0), 0);
        assert_true(strcmp(entry->d_name, "..") == 0 || (status.st_mode & 077) == 0);
    }
    closedir(folder);
    assert_true(count > 2);
}

static void a_file_is_no_data_folder(void **state)
{
    struct scratch *scratch = *state;
    scratch_write(scratch, "data", "", 0);
    assert_fails(scratch, can_open(scratch, scratch->data.text), ERROR_FAILED, "is a file");
    assert_fails(scratch, can_open(scratch, scratch_path(scratch, "data/below").text), ERROR_FAILED,
                 "Not a directory; pass another --data");
}

/* Permissions do not bind root. */
static bool can_open_unprivileged(struct scratch *scratch)
{
    const uid_t usual = geteuid();
    assert_int_equal(chmod(scratch->folder.text, 0755), 0);
    if (usual == 0 && seteuid(NOBODY) != 0)
        skip();
    const bool opened = can_open(scratch, scratch->data.text);
    assert_int_equal(seteuid(usual), 0);
    return opened;
}

static void an_unwritable_folder_or_file_is_named_with_the_way_out(void **state)
{
    scratch_skip_on_postgres("there is no data folder");
    struct scratch *scratch = *state;
    scratch_close(scratch);
    assert_int_equal(chmod(scratch->data.text, 0555), 0);
    const bool opened = can_open_unprivileged(scratch);
    assert_int_equal(chmod(scratch->data.text, 0777), 0);
    assert_fails(scratch, opened, ERROR_FAILED, "data: Permission denied; run as its owner");

    assert_int_equal(chmod(scratch_path(scratch, "data/skerry.db").text, 0444), 0);
    assert_fails(scratch, can_open_unprivileged(scratch), ERROR_FAILED,
                 "skerry.db cannot be written; make it");
}

static void *open_and_close(void *folder)
{
    struct error error;
    struct grid *grid = grid_open(folder, &error);
    grid_close(grid);
    return grid ? folder : NULL;
}

static void simultaneous_first_openings_make_one_world(void **state)
{
    struct scratch *scratch = *state;
    pthread_t threads[OPENER_COUNT];
    for (int i = 0; i < OPENER_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, open_and_close, scratch->data.text), 0);
    int opened = 0;
    for (int i = 0; i < OPENER_COUNT; i++) {
        void *result;
        pthread_join(threads[i], &result);
        opened += result != NULL;
    }
    assert_int_equal(opened, OPENER_COUNT);

    scratch_reopen(scratch);
    int64_t count;
    assert_succeeds(scratch, db_query_integer(scratch->db, "SELECT count(*) FROM regions",
                                              DB_NO_ARGUMENTS, &count, &scratch->error));
    assert_int_equal(count, 1);
}

struct turn {
    int *counter;
    int taken;
};

static void take_turn(struct db *db, void *context)
{
    (void)db;
    struct turn *turn = context;
    turn->taken = ++*turn->counter;
}

static void commits_run_in_order_and_all_before_closing(void **state)
{
    struct scratch *scratch = *state;
    int counter = 0;
    struct turn turns[JOB_COUNT];
    for (int i = 0; i < JOB_COUNT; i++) {
        turns[i] = (struct turn){.counter = &counter};
        assert_true(grid_submit(scratch->grid, GRID_COMMITS, take_turn, &turns[i]));
    }
    scratch_close(scratch);
    for (int i = 0; i < JOB_COUNT; i++)
        assert_int_equal(turns[i].taken, i + 1);
}

struct relay {
    struct grid *grid;
    int legs_run;
};

static void run_leg(struct db *db, void *context)
{
    struct relay *relay = context;
    struct region_record record;
    struct error error;
    if (regions_find_default(db, &record, &error) && ++relay->legs_run < JOB_COUNT)
        grid_submit(relay->grid, (enum grid_queue)(relay->legs_run % GRID_QUEUE_COUNT), run_leg,
                    relay);
}

static void closing_waits_for_jobs_that_jobs_submit(void **state)
{
    struct scratch *scratch = *state;
    struct relay relay = {.grid = scratch->grid};
    assert_true(grid_submit(scratch->grid, GRID_HASHING, run_leg, &relay));
    scratch_close(scratch);
    assert_int_equal(relay.legs_run, JOB_COUNT);
}

struct gate {
    sem_t reached, opened;
};

static void wait_at_gate(struct db *db, void *context)
{
    (void)db;
    struct gate *gate = context;
    sem_post(&gate->reached);
    sem_wait(&gate->opened);
}

static void open_gate(struct db *db, void *context)
{
    (void)db;
    sem_post(&((struct gate *)context)->opened);
}

static void a_full_queue_refuses_at_once_and_holds_up_no_other(void **state)
{
    struct scratch *scratch = *state;
    struct gate gate;
    sem_init(&gate.reached, 0, 0);
    sem_init(&gate.opened, 0, 0);
    assert_true(grid_submit(scratch->grid, GRID_COMMITS, wait_at_gate, &gate));
    sem_wait(&gate.reached);

    int counter = 0, accepted = 0;
    struct turn turn = {.counter = &counter};
    for (int i = 0; i < GRID_MAX_COMMIT_JOBS + 5; i++)
        accepted += grid_submit(scratch->grid, GRID_COMMITS, take_turn, &turn);
    assert_true(grid_submit(scratch->grid, GRID_READS, open_gate, &gate));
    grid_drain(scratch->grid);
    assert_int_equal(accepted, GRID_MAX_COMMIT_JOBS);
    assert_int_equal(counter, accepted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_fresh_world_has_one_region_and_no_owner),
        FOLDER_TEST(the_folder_and_its_files_are_private_whatever_the_umask),
        FOLDER_TEST(a_file_is_no_data_folder),
        WORLD_TEST(an_unwritable_folder_or_file_is_named_with_the_way_out),
        FOLDER_TEST(simultaneous_first_openings_make_one_world),
        WORLD_TEST(commits_run_in_order_and_all_before_closing),
        WORLD_TEST(closing_waits_for_jobs_that_jobs_submit),
        WORLD_TEST(a_full_queue_refuses_at_once_and_holds_up_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
