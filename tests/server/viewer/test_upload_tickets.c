#include "viewer/upload_tickets.h"

#include <stdlib.h>

#include "support/testing.h"

static const lludp_uuid ANN = {{1}}, BOB = {{2}};

static lludp_uuid issue(struct upload_tickets *tickets, lludp_uuid session_id, lludp_time_ms now_ms)
{
    return upload_tickets_issue(tickets, calloc(1, sizeof(struct upload_ticket)), session_id,
                                now_ms);
}

static bool redeems(struct upload_tickets *tickets, lludp_uuid id, lludp_uuid session_id,
                    lludp_time_ms now_ms)
{
    struct upload_ticket *ticket = upload_tickets_redeem(tickets, id, session_id, now_ms);
    const bool found = ticket != NULL;
    free(ticket);
    return found;
}

static void a_ticket_serves_its_own_session_once_and_in_time(void **state)
{
    (void)state;
    struct upload_tickets *tickets = upload_tickets_create();
    const lludp_uuid prompt = issue(tickets, ANN, 0), late = issue(tickets, ANN, 0);
    assert_false(redeems(tickets, prompt, BOB, 1));
    assert_true(redeems(tickets, prompt, ANN, UPLOAD_TICKET_LIFE_MS - 1));
    assert_false(redeems(tickets, prompt, ANN, UPLOAD_TICKET_LIFE_MS - 1));
    assert_false(redeems(tickets, late, ANN, UPLOAD_TICKET_LIFE_MS));
    upload_tickets_destroy(tickets);
}

static void a_session_that_hoards_tickets_loses_only_its_own(void **state)
{
    (void)state;
    struct upload_tickets *tickets = upload_tickets_create();
    const lludp_uuid bobs = issue(tickets, BOB, 0), first = issue(tickets, ANN, 0);
    for (int i = 0; i < UPLOAD_TICKETS_MAX; i++)
        issue(tickets, ANN, 0);
    assert_false(redeems(tickets, first, ANN, 0));
    assert_true(redeems(tickets, bobs, BOB, 0));
    upload_tickets_destroy(tickets);
}

static void waiting_bodies_are_bounded(void **state)
{
    (void)state;
    struct upload_tickets *tickets = upload_tickets_create();
    assert_true(upload_tickets_hold_bytes(tickets, UPLOAD_BODIES_MAX_BYTES - 1));
    assert_false(upload_tickets_hold_bytes(tickets, 2));
    upload_tickets_release_bytes(tickets, 1);
    assert_true(upload_tickets_hold_bytes(tickets, 2));
    upload_tickets_destroy(tickets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ticket_serves_its_own_session_once_and_in_time),
        cmocka_unit_test(a_session_that_hoards_tickets_loses_only_its_own),
        cmocka_unit_test(waiting_bodies_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
