#include "lib/wire/llsd_samples.h"
#include "support/http_message.h"

#include <lludp/xmlrpc.h>

#include <stdlib.h>

#define CALL_OF(value)                                                                             \
    "<methodCall><methodName>m</methodName><params><param>" value "</param></params></methodCall>"

static const char *text_at(const lludp_llsd *map, const char *key)
{
    return lludp_llsd_as_string(lludp_llsd_get(map, key));
}

static lludp_llsd *parsed_call(lludp_bytes input)
{
    lludp_llsd *call = NULL;
    assert_int_equal(lludp_xmlrpc_parse_call(input, &call), LLUDP_OK);
    return call;
}

static const lludp_llsd *first_parameter(const lludp_llsd *call)
{
    return lludp_llsd_at(lludp_llsd_get(call, "params"), 0);
}

static lludp_llsd *parsed_response(lludp_bytes input, bool expect_fault)
{
    lludp_llsd *value = NULL;
    bool is_fault = !expect_fault;
    assert_int_equal(lludp_xmlrpc_parse_response(input, &value, &is_fault), LLUDP_OK);
    assert_int_equal(is_fault, expect_fault);
    return value;
}

static void recorded_logins_and_their_replies_are_read(void **state)
{
    (void)state;
    static const struct {
        const char *capture, *channel;
        size_t option_count;
    } cases[] = {{"viewer-login-cold", "Firestorm-private", 27}, {"node-metaverse", "libnmv", 13}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct capture capture = capture_load_or_skip(cases[i].capture);
        lludp_llsd *call = parsed_call(captured_request(&capture, "<methodCall>", 0));
        const lludp_llsd *members = first_parameter(call);
        assert_string_equal(text_at(call, "method"), "login_to_simulator");
        assert_string_equal(text_at(members, "channel"), cases[i].channel);
        assert_int_equal(lludp_llsd_count(lludp_llsd_get(members, "options")),
                         cases[i].option_count);

        lludp_llsd *reply = parsed_response(captured_reply(&capture, "<methodResponse>", 0), false);
        assert_string_equal(text_at(reply, "login"), "true");
        assert_int_equal(lludp_llsd_as_integer(lludp_llsd_get(reply, "sim_port")), 9000);
        assert_false(lludp_uuid_is_null(lludp_llsd_as_uuid(lludp_llsd_get(reply, "agent_id"))));

        lludp_llsd *home = NULL;
        assert_int_equal(
            lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION, bytes_of(text_at(reply, "home")), &home),
            LLUDP_OK);
        assert_int_equal(lludp_llsd_count(lludp_llsd_get(home, "position")), 3);
        lludp_llsd_free(home);
        lludp_llsd_free(reply);
        lludp_llsd_free(call);
        capture_free(&capture);
    }
}

static void random_values_survive_a_call_and_a_response(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(500); seed++) {
        struct dice dice = {seed};
        lludp_llsd *params = lludp_llsd_array();
        lludp_llsd *first = lludp_llsd_append(params, random_llsd(&dice, true));
        lludp_llsd_append(params, random_llsd(&dice, true));
        char *call_text = NULL;
        char *response_text = NULL;
        size_t size = 0;
        assert_int_equal(lludp_xmlrpc_format_response(first, &response_text, &size), LLUDP_OK);
        assert_int_equal(lludp_xmlrpc_format_call("a<b", params, &call_text, &size), LLUDP_OK);
        lludp_llsd *call = parsed_call(bytes_of(call_text));
        lludp_llsd *response = parsed_response(bytes_of(response_text), false);
        assert_string_equal(text_at(call, "method"), "a<b");
        if (!llsd_equal(lludp_llsd_get(call, "params"), params) || !llsd_equal(response, first))
            fail_msg("seed %u", seed);
        lludp_llsd_free(call);

        size = damage_text(&dice, call_text, size);
        lludp_status status =
            lludp_xmlrpc_parse_call((lludp_bytes){(uint8_t *)call_text, size}, &call);
        assert_int_equal(status, call ? LLUDP_OK : LLUDP_MALFORMED);
        lludp_llsd_free(call);
        lludp_llsd_free(response);
        lludp_llsd_free(params);
        free(call_text);
        free(response_text);
    }
}

/* Viewers void a whole reply for an array without <data>, or a type that they do not know. */
static void a_response_has_the_shape_that_viewers_insist_on(void **state)
{
    (void)state;
    lludp_llsd *value = lludp_llsd_array();
    lludp_llsd_append(value, lludp_llsd_array());
    lludp_llsd_append(value, lludp_llsd_uuid((lludp_uuid){{1}}));
    lludp_llsd_append(value, lludp_llsd_date(86400.5));
    char *text = NULL;
    size_t size = 0;
    assert_int_equal(lludp_xmlrpc_format_response(value, &text, &size), LLUDP_OK);
    assert_string_equal(text,
                        "<?xml version=\"1.0\" encoding=\"utf-8\"?>"
                        "<methodResponse><params><param><value><array><data>"
                        "<value><array><data></data></array></value>"
                        "<value><string>01000000-0000-0000-0000-000000000000</string></value>"
                        "<value><dateTime.iso8601>19700102T00:00:00</dateTime.iso8601></value>"
                        "</data></array></value></param></params></methodResponse>");
    lludp_llsd_free(value);
    free(text);
}

static void a_fault_is_told_from_a_result(void **state)
{
    (void)state;
    char *text = NULL;
    size_t size = 0;
    assert_int_equal(lludp_xmlrpc_format_fault(4, "no & no", &text, &size), LLUDP_OK);
    lludp_llsd *fault = parsed_response(bytes_of(text), true);
    assert_int_equal(lludp_llsd_as_integer(lludp_llsd_get(fault, "faultCode")), 4);
    assert_string_equal(text_at(fault, "faultString"), "no & no");
    lludp_llsd_free(fault);
    free(text);
}

static void a_value_without_a_type_is_a_string_and_parameters_are_optional(void **state)
{
    (void)state;
    lludp_llsd *call = parsed_call(bytes_of(CALL_OF("<value> a b </value>")));
    assert_string_equal(lludp_llsd_as_string(first_parameter(call)), " a b ");
    lludp_llsd_free(call);
    call = parsed_call(bytes_of("<methodCall>\n<methodName>m</methodName>\n</methodCall>"));
    assert_int_equal(lludp_llsd_type_of(lludp_llsd_get(call, "params")), LLUDP_LLSD_ARRAY);
    lludp_llsd_free(call);
}

static void malformed_calls_and_responses_are_refused(void **state)
{
    (void)state;
    static const char *const inputs[] = {
        "<llsd><map/></llsd>",
        "<methodCall/>",
        "<methodResponse/>",
        "<methodResponse><fault><value/></fault><params/></methodResponse>",
        "<!DOCTYPE a>" CALL_OF("<value/>"),
        CALL_OF("<int>1</int>"),
        CALL_OF("<value><int>x</int></value>"),
        CALL_OF("<value><int>1</int><int>2</int></value>"),
        CALL_OF("<value>text<int>1</int></value>"),
        CALL_OF("<value><struct><member><value/></member></struct></value>"),
        CALL_OF("<value><array><value/></array></value>"),
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        lludp_llsd *value = NULL;
        bool is_fault = false;
        assert_int_equal(lludp_xmlrpc_parse_call(bytes_of(inputs[i]), &value), LLUDP_MALFORMED);
        assert_int_equal(lludp_xmlrpc_parse_response(bytes_of(inputs[i]), &value, &is_fault),
                         LLUDP_MALFORMED);
        assert_null(value);
    }
}

static void nesting_is_limited(void **state)
{
    (void)state;
    static const char level[] = "<value><array><data>";
    char text[128 + sizeof level * LLUDP_LLSD_MAX_DEPTH];
    char *end = stpcpy(text, "<methodCall><params><param>");
    for (int i = 0; i < LLUDP_LLSD_MAX_DEPTH; i++)
        end = stpcpy(end, level);
    lludp_llsd *call = NULL;
    assert_int_equal(lludp_xmlrpc_parse_call(bytes_of(text), &call), LLUDP_TOO_LARGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_logins_and_their_replies_are_read),
        cmocka_unit_test(random_values_survive_a_call_and_a_response),
        cmocka_unit_test(a_response_has_the_shape_that_viewers_insist_on),
        cmocka_unit_test(a_fault_is_told_from_a_result),
        cmocka_unit_test(a_value_without_a_type_is_a_string_and_parameters_are_optional),
        cmocka_unit_test(malformed_calls_and_responses_are_refused),
        cmocka_unit_test(nesting_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
