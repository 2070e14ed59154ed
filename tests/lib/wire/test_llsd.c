#include "lib/wire/llsd_samples.h"
#include "support/http_message.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define XML LLUDP_LLSD_AS_XML
#define BINARY LLUDP_LLSD_AS_BINARY
#define NOTATION LLUDP_LLSD_AS_NOTATION

static const lludp_llsd_form forms[] = {XML, BINARY, NOTATION};

static lludp_llsd *parsed(lludp_llsd_form form, lludp_bytes input)
{
    lludp_llsd *value = NULL;
    if (lludp_llsd_parse(form, input, &value) != LLUDP_OK)
        fail_msg("cannot parse %.*s", (int)input.size, input.data);
    return value;
}

static lludp_status status_of(lludp_llsd_form form, lludp_bytes input)
{
    lludp_llsd *value = NULL;
    lludp_status status = lludp_llsd_parse(form, input, &value);
    assert_true((status == LLUDP_OK) == (value != NULL));
    lludp_llsd_free(value);
    return status;
}

/* Takes `value`. */
static void assert_formats_as(lludp_llsd_form form, lludp_llsd *value, const char *expected)
{
    char *text = NULL;
    size_t size = 0;
    assert_int_equal(lludp_llsd_format(form, value, &text, &size), LLUDP_OK);
    assert_string_equal(text, expected);
    assert_int_equal(size, strlen(expected));
    lludp_llsd_free(value);
    free(text);
}

static bool survives_every_form(const lludp_llsd *value)
{
    bool same = true;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text = NULL;
        size_t size = 0;
        assert_int_equal(lludp_llsd_format(forms[i], value, &text, &size), LLUDP_OK);
        lludp_llsd *copy = parsed(forms[i], (lludp_bytes){(uint8_t *)text, size});
        same &= llsd_equal(value, copy);
        lludp_llsd_free(copy);
        free(text);
    }
    return same;
}

static void random_values_survive_every_form(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(500); seed++) {
        lludp_llsd *value = random_llsd(&(struct dice){seed}, false);
        if (!survives_every_form(value))
            fail_msg("seed %u", seed);
        lludp_llsd_free(value);
    }
}

static void damaged_documents_are_read_or_refused_without_harm(void **state)
{
    (void)state;
    unsigned refused = 0;
    for (unsigned seed = 0; seed < seed_count(3000); seed++) {
        struct dice dice = {seed};
        lludp_llsd_form form = forms[seed % COUNT_OF(forms)];
        lludp_llsd *value = random_llsd(&dice, false);
        char *text = NULL;
        size_t size = 0;
        lludp_llsd_format(form, value, &text, &size);
        size = damage_text(&dice, text, size);
        lludp_status status = status_of(form, (lludp_bytes){(uint8_t *)text, size});
        if (status != LLUDP_OK && status != LLUDP_MALFORMED)
            fail_msg("seed %u", seed);
        refused += status == LLUDP_MALFORMED;
        lludp_llsd_free(value);
        free(text);
    }
    assert_true(refused > 0);
}

/* Dates in hundredths of a second are among them, which text must keep to the last bit. */
static void every_recorded_body_parses_and_survives_every_form(void **state)
{
    (void)state;
    size_t count = 0;
    for (size_t i = 0; i < CAPTURE_COUNT; i++) {
        struct capture capture = capture_load_or_skip(capture_names[i]);
        for (size_t k = 0; k < capture.stream_count * 2; k++) {
            const struct captured_stream *stream = &capture.streams[k / 2];
            lludp_bytes rest = k % 2 ? stream->to_client : stream->to_server;
            for (struct http_message message; http_message_take(&rest, &message);) {
                if (!bytes_start_with(message.body, "<") || !bytes_contain(message.body, "</llsd>"))
                    continue;
                lludp_llsd *value = parsed(XML, message.body);
                assert_true(survives_every_form(value));
                lludp_llsd_free(value);
                count++;
            }
        }
        capture_free(&capture);
    }
    print_message("%zu bodies\n", count);
    assert_true(count > 200);
}

static void firestorms_seed_request_reads_as_its_names(void **state)
{
    (void)state;
    struct capture capture = capture_load_or_skip("viewer-login-cold");
    lludp_llsd *names = parsed(XML, captured_request(&capture, "EventQueueGet", 0));
    assert_int_equal(lludp_llsd_count(names), 119);
    assert_string_equal(lludp_llsd_as_string(lludp_llsd_at(names, 0)), "AbuseCategories");
    lludp_llsd_free(names);
    capture_free(&capture);
}

static void other_writers_spellings_are_understood(void **state)
{
    (void)state;
    static const struct {
        lludp_llsd_form form;
        const char *input, *meaning;
    } cases[] = {
        {XML, "<?xml version=\"1.0\"?>\n<llsd>\n <undef />\n</llsd>\n", "!"},
        {XML, "<llsd/>", "!"},
        {XML, "<llsd><array><integer/><real/><boolean/><string/><map/></array></llsd>",
         "[i0,r0,0,'',{}]"},
        {XML, "<llsd><uuid /></llsd>", "u00000000-0000-0000-0000-000000000000"},
        {XML, "<llsd><array><boolean>true</boolean><integer> -7 </integer></array></llsd>",
         "[1,i-7]"},
        {XML, "<llsd><string> a&lt;<![CDATA[<b>]]><!-- c -->&#233;</string></llsd>", "' a<<b>é'"},
        {XML, "<llsd><binary encoding=\"base16\">4D616e</binary></llsd>", "b64\"TWFu\""},
        {XML, "<llsd><binary encoding=\"base64\">TW\nE=</binary></llsd>", "b64\"TWE=\""},
        {XML, "<llsd><date>2006-02-01T14:29:53.43Z</date></llsd>",
         "d\"2006-02-01T14:29:53.430000Z\""},
        {XML,
         "<llsd><map><key>a</key><undef/><key>b</key><undef/><key>a</key><real>1</real></map>"
         "</llsd>",
         "{'a':r1,'b':!}"},
        {NOTATION, "<? llsd/notation ?>\n[ t, TRUE ,f,false,1,0 ]", "[1,1,0,0,1,0]"},
        {NOTATION, "{ \"a\" : s(3)\"x\"y\", s(1)'b':'\\x41\\n\\''}",
         "{'a':'x\"y','b':'A\\x0a\\''}"},
        {NOTATION, "[b(2)\"Ma\",b16\"4d\",l\"http://a/\"]",
         "[b64\"TWE=\",b64\"TQ==\",l\"http://a/\"]"},
        {NOTATION, "[r1e3,rnan,r-inf,r0.1]", "[r1000,rnan,r-inf,r0.1]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_formats_as(NOTATION, parsed(cases[i].form, bytes_of(cases[i].input)),
                          cases[i].meaning);
}

static void binary_is_big_endian_but_for_dates(void **state)
{
    (void)state;
    static const char header[] = "<? LLSD/Binary ?>\n";
    static const char input[] = "<? LLSD/Binary ?>\n"
                                "{\0\0\0\1k\0\0\0\1x[\0\0\0\4i\0\0\1\2r\x3F\xF8\0\0\0\0\0\0"
                                "d\0\0\0\0\0\0\x4E\x40s\0\0\0\2hi]}";
    lludp_llsd *value = parsed(BINARY, (lludp_bytes){(const uint8_t *)input, sizeof input - 1});
    char *output = NULL;
    size_t size = 0;
    assert_int_equal(lludp_llsd_format(BINARY, value, &output, &size), LLUDP_OK);
    assert_int_equal(size, sizeof input - sizeof header);
    assert_memory_equal(output, input + strlen(header), size);
    assert_formats_as(NOTATION, value, "{'x':[i258,r1.5,d\"1970-01-01T00:01:00Z\",'hi']}");
    free(output);
}

static void malformed_documents_are_refused(void **state)
{
    (void)state;
    static const char *const xml[] = {
        "",
        "<llsd>",
        "<map/>",
        "<llsd><thing/></llsd>",
        "<llsd><undef/><undef/></llsd>",
        "<llsd>text</llsd>",
        "<llsd><array>text</array></llsd>",
        "<llsd><string><string/></string></llsd>",
        "<llsd><map><undef/></map></llsd>",
        "<llsd><map><key>a</key></map></llsd>",
        "<llsd><map><key>a</key><key>b</key><undef/></map></llsd>",
        "<llsd><array><key>a</key></array></llsd>",
        "<llsd><integer>2147483648</integer></llsd>",
        "<llsd><real>1,5</real></llsd>",
        "<llsd><uuid>1234</uuid></llsd>",
        "<llsd><date>yesterday</date></llsd>",
        "<llsd><binary>T</binary></llsd>",
        "<llsd><binary>T=Q</binary></llsd>",
        "<llsd><binary encoding=\"base85\"/></llsd>",
        "<llsd><string>\xFF</string></llsd>",
        "<llsd><string>&unknown;</string></llsd>",
        "<!DOCTYPE llsd [<!ENTITY a \"b\">]><llsd><string>&a;</string></llsd>",
    };
    static const char *const notation[] = {
        "",        "[",     "[!!]",  "[,]",     "{'a'}",
        "{'a' !}", "{a:!}", "'open", "'\\x0'",  "'\\x00'",
        "i",       "i1.5",  "maybe", "s(9)'a'", "s(99999999999999999999999)''",
        "! !",
    };
    static const char *const binary[] = {
        "", "?", "i\1", "!!", "s\x7F\1\1\1a", "[\xFF\xFF\xFF\xFF!]"};
    for (size_t i = 0; i < COUNT_OF(xml); i++)
        assert_int_equal(status_of(XML, bytes_of(xml[i])), LLUDP_MALFORMED);
    for (size_t i = 0; i < COUNT_OF(notation); i++)
        assert_int_equal(status_of(NOTATION, bytes_of(notation[i])), LLUDP_MALFORMED);
    for (size_t i = 0; i < COUNT_OF(binary); i++)
        assert_int_equal(status_of(BINARY, bytes_of(binary[i])), LLUDP_MALFORMED);
}

static void any_text_formats_to_well_formed_xml(void **state)
{
    (void)state;
    assert_formats_as(XML, lludp_llsd_string("<&>\r\x01\xFF\xEF\xBF\xBF\xED\xA0\x80é"),
                      "<llsd><string>&lt;&amp;&gt;&#13;\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFDé"
                      "</string></llsd>");
    for (unsigned seed = 0; seed < seed_count(500); seed++) {
        char noise[64] = {0};
        dice_fill(&(struct dice){seed}, noise, sizeof noise - 1);
        lludp_llsd *map = lludp_llsd_map();
        lludp_llsd_set(map, noise, lludp_llsd_uri(noise));
        char *text = NULL;
        size_t size = 0;
        lludp_llsd_format(XML, map, &text, &size);
        assert_int_equal(status_of(XML, bytes_of(text)), LLUDP_OK);
        lludp_llsd_free(map);
        free(text);
    }
}

static lludp_status status_of_repeats(lludp_llsd_form form, const char *const parts[4],
                                      size_t count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (size_t part = 0; part < 4; part++) {
        /* A tilde stands for a zero byte. */
        for (size_t i = 0; i < (part == 1 || part == 2 ? count : 1); i++) {
            for (const char *next = parts[part]; *next; next++)
                fputc(*next == '~' ? 0 : *next, out);
        }
    }
    fclose(out);
    lludp_status status = status_of(form, (lludp_bytes){(uint8_t *)text, size});
    free(text);
    return status;
}

static void nesting_is_limited(void **state)
{
    (void)state;
    static const char *const parts[][4] = {
        [XML] = {"<llsd>", "<array>", "</array>", "</llsd>"},
        [BINARY] = {"", "[~~~\2!", "]", ""},
        [NOTATION] = {"", "[", "]", ""},
    };
    lludp_llsd *outermost = lludp_llsd_array();
    lludp_llsd *innermost = outermost;
    for (int depth = 1; depth < LLUDP_LLSD_MAX_DEPTH; depth++)
        innermost = lludp_llsd_append(innermost, lludp_llsd_array());
    assert_true(survives_every_form(outermost));

    lludp_llsd_append(innermost, lludp_llsd_array());
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text = NULL;
        size_t size = 0;
        assert_int_equal(lludp_llsd_format(forms[i], outermost, &text, &size), LLUDP_TOO_LARGE);
        assert_int_equal(status_of_repeats(forms[i], parts[forms[i]], LLUDP_LLSD_MAX_DEPTH + 1),
                         LLUDP_TOO_LARGE);
    }
    lludp_llsd_free(outermost);
}

static void the_number_of_values_and_bytes_is_limited(void **state)
{
    (void)state;
    static const char *const parts[][4] = {
        [XML] = {"<llsd><array>", "<undef/>", "", "</array></llsd>"},
        [BINARY] = {"[~\4~~", "!", "", "]"},
        [NOTATION] = {"[", "!,", "", "]"},
    };
    assert_int_equal(status_of_repeats(NOTATION, parts[NOTATION], LLUDP_LLSD_MAX_VALUES - 1),
                     LLUDP_OK);
    uint8_t *huge = calloc(LLUDP_LLSD_MAX_BYTES + 1, 1);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_int_equal(status_of_repeats(forms[i], parts[forms[i]], LLUDP_LLSD_MAX_VALUES),
                         LLUDP_TOO_LARGE);
        assert_int_equal(status_of(forms[i], (lludp_bytes){huge, LLUDP_LLSD_MAX_BYTES + 1}),
                         LLUDP_TOO_LARGE);
    }
    free(huge);
}

/* Sorted keys would make an unbalanced tree recurse deeper than the stack allows. */
static void a_large_map_keeps_its_order_and_finds_every_key(void **state)
{
    (void)state;
    enum { KEY_COUNT = 100000 };
    char key[16];
    lludp_llsd *map = lludp_llsd_map();
    for (int i = 0; i < KEY_COUNT; i++) {
        snprintf(key, sizeof key, "%c%06d", i % 2 ? 'a' : 'b', i % 2 ? KEY_COUNT - i : i);
        lludp_llsd_set(map, key, lludp_llsd_integer(i));
    }
    assert_int_equal(lludp_llsd_count(map), KEY_COUNT);
    for (size_t i = 0; i < KEY_COUNT; i++)
        assert_int_equal(lludp_llsd_as_integer(lludp_llsd_get(map, lludp_llsd_key_at(map, i))), i);
    assert_null(lludp_llsd_get(map, "c"));
    lludp_llsd_free(map);
}

static void a_value_that_could_not_be_added_fails_the_whole_document(void **state)
{
    (void)state;
    lludp_llsd *root = lludp_llsd_map();
    assert_null(lludp_llsd_append(lludp_llsd_set(root, "list", lludp_llsd_array()), NULL));
    assert_null(lludp_llsd_set(NULL, "lost", lludp_llsd_integer(1)));
    char *text = NULL;
    size_t size = 0;
    assert_int_equal(lludp_llsd_format(XML, root, &text, &size), LLUDP_NO_MEMORY);
    assert_null(text);
    lludp_llsd_free(root);
}

static void reading_converts_or_gives_zero(void **state)
{
    (void)state;
    lludp_llsd *list =
        parsed(NOTATION, bytes_of("['12.5','00000000-0000-0000-0000-000000000007',r1e30,rnan,i2]"));
    assert_true(lludp_llsd_as_real(lludp_llsd_at(list, 0)) == 12.5);
    assert_int_equal(lludp_llsd_as_integer(lludp_llsd_at(list, 0)), 12);
    assert_int_equal(lludp_llsd_as_uuid(lludp_llsd_at(list, 1)).bytes[15], 7);
    assert_int_equal(lludp_llsd_as_integer(lludp_llsd_at(list, 2)), INT32_MAX);
    assert_int_equal(lludp_llsd_as_integer(lludp_llsd_at(list, 3)), 0);
    assert_true(lludp_llsd_as_boolean(lludp_llsd_at(list, 4)));
    assert_string_equal(lludp_llsd_as_string(lludp_llsd_at(list, 5)), "");
    assert_true(lludp_uuid_is_null(lludp_llsd_as_uuid(lludp_llsd_get(list, "key"))));
    lludp_llsd_free(list);
}

static void numbers_ignore_a_locale_with_a_decimal_comma(void **state)
{
    (void)state;
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8")) {
        print_message("the locale de_DE.UTF-8 is not installed\n");
        skip();
    }
    assert_formats_as(XML, parsed(NOTATION, bytes_of("r1.5")), "<llsd><real>1.5</real></llsd>");
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_values_survive_every_form),
        cmocka_unit_test(damaged_documents_are_read_or_refused_without_harm),
        cmocka_unit_test(every_recorded_body_parses_and_survives_every_form),
        cmocka_unit_test(firestorms_seed_request_reads_as_its_names),
        cmocka_unit_test(other_writers_spellings_are_understood),
        cmocka_unit_test(binary_is_big_endian_but_for_dates),
        cmocka_unit_test(malformed_documents_are_refused),
        cmocka_unit_test(any_text_formats_to_well_formed_xml),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(the_number_of_values_and_bytes_is_limited),
        cmocka_unit_test(a_large_map_keeps_its_order_and_finds_every_key),
        cmocka_unit_test(a_value_that_could_not_be_added_fails_the_whole_document),
        cmocka_unit_test(reading_converts_or_gives_zero),
        cmocka_unit_test(numbers_ignore_a_locale_with_a_decimal_comma),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
