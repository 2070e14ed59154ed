#include "lib/stream/lender.h"

lludp_uuid numbered_id(unsigned number)
{
    return (lludp_uuid){{0xA5, (uint8_t)(number >> 8), (uint8_t)number}};
}

void lender_add(struct lender *lender, lludp_uuid id, lludp_bytes bytes)
{
    assert_true(lender->asset_count < LENDER_MAX_ASSETS);
    lender->assets[lender->asset_count].id = id;
    lender->assets[lender->asset_count++].bytes = arena_copy(&lender->sim->arena, bytes);
}

lludp_bytes lender_add_random(struct lender *lender, lludp_uuid id, size_t size)
{
    uint8_t *data = arena_take(&lender->sim->arena, size + 1);
    dice_fill(&lender->sim->dice, data, size);
    lender_add(lender, id, (lludp_bytes){data, size});
    return (lludp_bytes){data, size};
}

static void take_back(void *context)
{
    struct lender *lender = context;
    assert_true(lender->on_loan-- > 0);
}

lludp_content lender_lend(struct lender *lender, lludp_bytes bytes)
{
    if (++lender->on_loan > lender->most_on_loan)
        lender->most_on_loan = lender->on_loan;
    return (lludp_content){bytes, take_back, lender};
}

static const lludp_bytes *find(const struct lender *lender, lludp_uuid id)
{
    for (size_t i = 0; i < lender->asset_count; i++) {
        if (lludp_uuid_equal(lender->assets[i].id, id))
            return &lender->assets[i].bytes;
    }
    return NULL;
}

static bool answers(struct lender *lender, lludp_uuid id)
{
    lender->asked++;
    return !lender->is_silent && !lludp_uuid_equal(id, lender->withheld);
}

static void on_image_wanted(lludp_client *client, lludp_uuid id, void *context)
{
    const lludp_bytes *bytes = find(context, id);
    if (answers(context, id))
        lludp_client_supply_image(client, id,
                                  bytes ? lender_lend(context, *bytes) : (lludp_content){0});
}

static void on_transfer_wanted(lludp_client *client, const lludp_transfer *transfer, void *context)
{
    struct lender *lender = context;
    const lludp_bytes *bytes = find(lender, transfer->asset_id);
    lender->last_transfer = *transfer;
    if (!answers(lender, transfer->asset_id))
        return;
    if (bytes)
        lludp_client_supply_transfer(client, transfer->id, lender_lend(lender, *bytes));
    else
        lludp_client_refuse_transfer(client, transfer->id, LLUDP_TRANSFER_NOT_FOUND);
}

struct lender *lender_open(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct lender *lender = arena_take(&sim->arena, sizeof *lender);
    lender->sim = sim;
    lender->viewer = sim_join(sim);
    lender->withheld = numbered_id(UINT16_MAX);
    lludp_on_image_wanted(sim->region, on_image_wanted, lender);
    lludp_on_transfer_wanted(sim->region, on_transfer_wanted, lender);
    return lender;
}

void lender_spoil_network(struct lender *lender)
{
    lender->viewer->never_gives_up = true;
    struct conditions conditions = hostile_conditions(&lender->sim->dice);
    conditions.duplication = 0;
    sim_set_conditions(lender->viewer, conditions);
}

void assert_same_bytes(lludp_bytes actual, lludp_bytes expected)
{
    assert_int_equal(actual.size, expected.size);
    if (actual.size)
        assert_memory_equal(actual.data, expected.data, actual.size);
}
