#include "grid/presence.h"
#include "support/testing.h"

enum { MAX_SESSIONS = 2 };

static int set_up(void **state)
{
    *state = presence_create(MAX_SESSIONS);
    return 0;
}

static int tear_down(void **state)
{
    presence_destroy(*state);
    return 0;
}

static struct session begin(struct presence *presence, uint8_t agent)
{
    struct session session = {.agent_id = {{agent}}};
    session_draw_ids(&session);
    assert_true(presence_begin(presence, &session));
    return session;
}

static bool is_live(struct presence *presence, const struct session *session)
{
    struct session found;
    bool by_id = presence_find(presence, session->session_id, &found);
    assert_int_equal(presence_find_by_secret(presence, session->capability_secret, &found), by_id);
    assert_true(!by_id || found.circuit_code == session->circuit_code);
    return by_id;
}

static void a_session_id_is_not_a_capability_secret(void **state)
{
    struct session session = begin(*state, 1);
    struct session found;
    assert_true(is_live(*state, &session));
    assert_in_range(session.circuit_code, 1, INT32_MAX);
    assert_false(presence_find_by_secret(*state, session.session_id, &found));
    assert_false(presence_find_by_secret(*state, session.secure_session_id, &found));
}

static void a_new_login_replaces_the_old_whose_late_end_is_harmless(void **state)
{
    struct session old = begin(*state, 1);
    struct session new = begin(*state, 1);
    assert_false(is_live(*state, &old));
    presence_end(*state, old.session_id);
    assert_true(is_live(*state, &new));
    presence_end(*state, new.session_id);
    assert_false(is_live(*state, &new));
}

static void a_full_table_refuses_newcomers_but_not_a_replacement(void **state)
{
    struct session first = begin(*state, 1);
    begin(*state, 2);
    assert_false(presence_begin(*state, &(struct session){.agent_id = {{3}}}));
    begin(*state, 2);
    presence_end(*state, first.session_id);
    begin(*state, 3);
}

static void the_stage_never_goes_back(void **state)
{
    struct session session = begin(*state, 1);
    presence_reach(*state, session.session_id, SESSION_IN_WORLD);
    presence_reach(*state, session.session_id, SESSION_SEED_ANSWERED);
    assert_true(presence_find(*state, session.session_id, &session));
    assert_int_equal(session.stage, SESSION_IN_WORLD);
}

#define PRESENCE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PRESENCE_TEST(a_session_id_is_not_a_capability_secret),
        PRESENCE_TEST(a_new_login_replaces_the_old_whose_late_end_is_harmless),
        PRESENCE_TEST(a_full_table_refuses_newcomers_but_not_a_replacement),
        PRESENCE_TEST(the_stage_never_goes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
