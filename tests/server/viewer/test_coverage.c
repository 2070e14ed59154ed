/* Every message that viewers may send has a handler in the server, or else a reason in the schema.
 * tests/lib/wire/test_schema.c shows that the schema has all that OpenSimulator accepts. */
#include <lludp/handling.h>
#include <unserved_messages.h>

#include "region/runner.h"
#include "server/scratch.h"
#include "viewer/subjects.h"

enum { LOOPBACK = 0x7F000001 };

static bool has_reason(lludp_message_number number)
{
    static const lludp_message_number UNSERVED[] = {UNSERVED_MESSAGES};
    for (size_t i = 0; i < COUNT_OF(UNSERVED); i++) {
        if (UNSERVED[i] == number)
            return true;
    }
    return false;
}

static bool is_accounted_for(lludp_handling handling, lludp_message_number number)
{
    if (handling != LLUDP_HANDLING_NONE &&
        has_reason(number) == (handling == LLUDP_HANDLING_IGNORED))
        return true;
    print_error("%s has %s\n", lludp_message_name(number),
                has_reason(number) ? "a handler, though it is marked unserved" : "no handler");
    return false;
}

static void exactly_the_messages_marked_unserved_have_no_handler(void **state)
{
    static const struct {
        lludp_message_number first;
        uint32_t count;
    } FREQUENCIES[] = {{0, 0x100}, {0xFF00, 0x100}, {0xFFFF0000, 0x10000}};
    struct scratch *scratch = *state;
    struct region_config config = {.grid = scratch->grid, .address = {LOOPBACK, 0}};
    assert_succeeds(scratch, regions_find_default(scratch->db, &config.record, &scratch->error));
    struct region *region = region_create(&config, &scratch->error);
    assert_succeeds(scratch, region != NULL);
    struct frontend *frontend =
        frontend_create(region, NULL, &(struct frontend_config){0}, &scratch->error);
    assert_succeeds(scratch, frontend != NULL);

    size_t inbound = 0, accounted_for = 0;
    for (size_t i = 0; i < COUNT_OF(FREQUENCIES); i++) {
        for (uint32_t ordinal = 0; ordinal < FREQUENCIES[i].count; ordinal++) {
            const lludp_message_number number = FREQUENCIES[i].first + ordinal;
            const lludp_handling handling = lludp_region_handling_of(frontend->lludp, number);
            if (handling == LLUDP_HANDLING_NOT_INBOUND)
                continue;
            inbound++;
            accounted_for += is_accounted_for(handling, number);
        }
    }
    frontend_destroy(frontend);
    assert_succeeds(scratch, region_destroy(region, &scratch->error));
    assert_true(inbound > 200);
    assert_int_equal(accounted_for, inbound);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(exactly_the_messages_marked_unserved_have_no_handler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
