#include "random_message.h"
#include "recorded.h"

#include <lludp/messages.h>

static const struct identity ann = {{{1}}, {{2}}, 3};
static const lludp_uuid stranger = {{9}};

static bool is_from_ann(lludp_message_number number, const void *message)
{
    return message_is_from(message_type_find(number), message, &ann);
}

static bool has_field(const struct message_type *type, const char *name)
{
    for (size_t i = 0; i < type->block_count; i++)
        for (size_t j = 0; j < type->blocks[i].field_count; j++)
            if (strcmp(type->blocks[i].fields[j].name, name) == 0)
                return true;
    return false;
}

/* This goes by the fields' names, and so finds a field that the schema failed to mark. */
static void every_id_of_the_sender_is_checked(void **state)
{
    (void)state;
    struct dice dice = {1};
    const struct message_recipe recipe = {.sender = ann, .list_max = 3, .variable_max = 10};
    const struct identity other_agent = {stranger, ann.session_id, ann.circuit_code};
    const struct identity other_session = {ann.agent_id, stranger, ann.circuit_code};
    const struct identity other_circuit = {ann.agent_id, ann.session_id, ann.circuit_code + 1};
    for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++) {
        const struct message_type *type = &message_types[i];
        if (!type->inbound)
            continue;
        void *message = random_message(type, &dice, &recipe);
        bool session = has_field(type, "SessionID") || has_field(type, "GodSessionID");
        bool agent = session || has_field(type, "AgentID") || has_field(type, "Hunter");
        bool circuit = has_field(type, "CircuitCode") || has_field(type, "Code");
        if (!message_is_from(type, message, &ann) ||
            message_is_from(type, message, &other_agent) == agent ||
            message_is_from(type, message, &other_session) == session ||
            message_is_from(type, message, &other_circuit) == circuit)
            fail_msg("%s is checked wrongly", type->name);
        random_message_free(type, message);
    }
}

static void nobody_kicks_in_the_name_of_a_god(void **state)
{
    (void)state;
    lludp_god_kick_user kick = {
        .god_id = ann.agent_id, .god_session_id = ann.session_id, .agent_id = stranger};
    assert_true(is_from_ann(LLUDP_MESSAGE_GOD_KICK_USER, &kick));
    kick.god_id = stranger;
    assert_false(is_from_ann(LLUDP_MESSAGE_GOD_KICK_USER, &kick));
}

static void nobody_pays_from_the_account_of_another(void **state)
{
    (void)state;
    lludp_money_transfer_request payment = {.agent_id = ann.agent_id,
                                            .session_id = ann.session_id,
                                            .source_id = ann.agent_id,
                                            .dest_id = stranger};
    assert_true(is_from_ann(LLUDP_MESSAGE_MONEY_TRANSFER_REQUEST, &payment));
    payment.source_id = stranger;
    assert_false(is_from_ann(LLUDP_MESSAGE_MONEY_TRANSFER_REQUEST, &payment));
}

static void one_foreign_effect_spoils_the_message(void **state)
{
    (void)state;
    const lludp_viewer_effect_effect effects[] = {{.agent_id = ann.agent_id},
                                                  {.agent_id = stranger}};
    lludp_viewer_effect message = {ann.agent_id, ann.session_id, effects, 1};
    assert_true(is_from_ann(LLUDP_MESSAGE_VIEWER_EFFECT, &message));
    message.effect_count = 2;
    assert_false(is_from_ann(LLUDP_MESSAGE_VIEWER_EFFECT, &message));
}

struct circuits {
    struct {
        uint16_t port;
        struct identity identity;
    } known[16];
    size_t count;
    size_t checked;
};

/* A circuit is known by its UseCircuitCode, or where that was not recorded, by its AgentUpdates. */
static void learn_identity(const struct recorded *recorded, void *context)
{
    struct circuits *circuits = context;
    const lludp_use_circuit_code *use = recorded->message;
    const lludp_agent_update *update = recorded->message;
    struct identity identity;
    if (recorded->type->number == LLUDP_MESSAGE_USE_CIRCUIT_CODE)
        identity = (struct identity){use->id, use->session_id, use->code};
    else if (recorded->type->number == LLUDP_MESSAGE_AGENT_UPDATE)
        identity = (struct identity){update->agent_id, update->session_id, 0};
    else
        return;
    for (size_t i = 0; i < circuits->count; i++)
        if (circuits->known[i].port == recorded->datagram->client_port)
            return;
    assert_true(circuits->count < COUNT_OF(circuits->known));
    circuits->known[circuits->count].port = recorded->datagram->client_port;
    circuits->known[circuits->count++].identity = identity;
}

static void check_sender(const struct recorded *recorded, void *context)
{
    struct circuits *circuits = context;
    if (!recorded->datagram->to_server)
        return;
    assert_true(recorded->type->inbound);
    size_t matches = 0;
    for (size_t i = 0; i < circuits->count; i++)
        matches += circuits->known[i].port == recorded->datagram->client_port &&
                   message_is_from(recorded->type, recorded->message, &circuits->known[i].identity);
    if (matches != 1)
        fail_msg("%s in %s is refused", recorded->type->name, recorded->capture_name);
    circuits->checked++;
}

static void everything_that_real_clients_sent_is_accepted(void **state)
{
    (void)state;
    struct circuits circuits = {.count = 0};
    for_each_recorded(learn_identity, &circuits);
    for_each_recorded(check_sender, &circuits);
    assert_true(circuits.checked > 6000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_id_of_the_sender_is_checked),
        cmocka_unit_test(nobody_kicks_in_the_name_of_a_god),
        cmocka_unit_test(nobody_pays_from_the_account_of_another),
        cmocka_unit_test(one_foreign_effect_spoils_the_message),
        cmocka_unit_test(everything_that_real_clients_sent_is_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
