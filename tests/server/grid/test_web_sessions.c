#include "grid/web_sessions.h"

#include "base/clock.h"
#include "grid/account_upkeep.h"
#include "server/scratch.h"

enum { HOUR_S = 3600 };

static struct web_session session_of_ann(struct scratch *scratch)
{
    struct web_session session = {.token = secret_draw(),
                                  .account_id = scratch_add_account(scratch, "Ann Lee", NULL, true),
                                  .expires_unix_s = clock_unix_s() + HOUR_S};
    assert_succeeds(scratch,
                    web_sessions_read_password(scratch->db, &(struct account_name){"ann", "lee"},
                                               &session.password, &scratch->error));
    return session;
}

static bool is_valid(struct scratch *scratch, const struct secret *token, int64_t now_unix_s)
{
    struct account account;
    return web_sessions_find(scratch->db, token->text, now_unix_s, &account, &scratch->error);
}

static void a_password_that_was_changed_while_it_was_checked_begins_no_session(void **state)
{
    struct scratch *scratch = *state;
    const struct web_session session = session_of_ann(scratch);
    assert_succeeds(scratch,
                    accounts_set_password(scratch->db, session.account_id,
                                          &(struct password_hash){"new"}, &scratch->error));
    assert_fails(scratch, web_sessions_begin(scratch->db, &session, &scratch->error), ERROR_REFUSED,
                 "just been changed");
}

static void a_session_lasts_until_its_time_or_until_there_are_too_many(void **state)
{
    struct scratch *scratch = *state;
    const struct web_session first = session_of_ann(scratch);
    assert_succeeds(scratch, web_sessions_begin(scratch->db, &first, &scratch->error));
    assert_false(is_valid(scratch, &first.token, first.expires_unix_s));
    struct web_session later = first;
    for (int count = 1; count <= WEB_SESSIONS_PER_ACCOUNT; count++) {
        assert_true(is_valid(scratch, &first.token, first.expires_unix_s - 1));
        later.token = secret_draw();
        later.expires_unix_s++;
        assert_succeeds(scratch, web_sessions_begin(scratch->db, &later, &scratch->error));
    }
    assert_false(is_valid(scratch, &first.token, first.expires_unix_s - 1));
    assert_true(is_valid(scratch, &later.token, first.expires_unix_s));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_password_that_was_changed_while_it_was_checked_begins_no_session),
        WORLD_TEST(a_session_lasts_until_its_time_or_until_there_are_too_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
