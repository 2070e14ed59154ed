/* Reading accounts from CSV, in the ways that people and spreadsheets save it. */
#include <stdio.h>
#include <uchar.h>
#include <unistd.h>

#include "cli/account_sheet.h"
#include "server/scratch.h"

enum { TRANSCRIPT_SIZE = 4096 };

/* The complaints, then either the rows or the error. */
struct transcript {
    char text[TRANSCRIPT_SIZE];
};

static void complain(size_t line, const struct error *error, void *out)
{
    fprintf(out, "line %zu: %s\n", line, error->text);
}

static struct transcript read_path(const char *path)
{
    struct transcript transcript = {""};
    FILE *out = fmemopen(transcript.text, sizeof transcript.text - 1, "w");
    assert_non_null(out);
    struct account_sheet sheet;
    struct error error;
    const bool is_usable = account_sheet_read(path, &sheet, complain, out, &error);
    for (size_t i = 0; is_usable && i < sheet.row_count; i++) {
        const struct sheet_row *row = &sheet.rows[i];
        fprintf(out, "[%s|%s|%s|%s]", row->name.first, row->name.last, row->password, row->email);
    }
    if (!is_usable)
        fputs(error.text, out);
    account_sheet_free(&sheet);
    fclose(out);
    return transcript;
}

static struct transcript read_bytes(const struct scratch *scratch, const void *data, size_t size)
{
    return read_path(scratch_write(scratch, "sheet.csv", data, size).text);
}

static struct transcript read_text(const struct scratch *scratch, const char *text)
{
    return read_bytes(scratch, text, strlen(text));
}

static void assert_says(struct transcript transcript, const char *words)
{
    if (!strstr(transcript.text, words))
        fail_msg("expected \"%s\" in: %s", words, transcript.text);
}

static void every_way_of_saving_gives_the_same_accounts(void **state)
{
    const char *const files[] = {
        "first,last,password,email\nAnn,Lee,a b,a@b\nBob,Ray,007,\n",
        "first,last,password,email\r\nAnn,Lee,a b,a@b\r\nBob,Ray,007",
        "first,last,password,email\rAnn,Lee,a b,a@b\rBob,Ray,007,\r",
        "\ufefffirst;last;password;email\r\nAnn;Lee;a b;a@b\r\nBob;Ray;007;\r\n",
        "email\tfirst\tlast\tpassword\na@b\tAnn\tLee\ta b\n\tBob\tRay\t007\n",
        "\ufeff\"first\",last,password,email\n\"Ann\",Lee,\"a b\",a@b\nBob,Ray,\"007\",\"\"\n",
        "E-Mail, PASSWORD, Last Name, first_name\na@b, a b , Lee, Ann\n, 007, Ray, Bob\n",
        "sep=;\nClass \"7b, May\n\n;;;\nfirst;last;password;email\nAnn;Lee;a b;a@b\nBob;Ray;007",
        "first,last,password,email,,\n\n,,,,,\nAnn,Lee,a b,a@b,,\n  \nBob,Ray,007,,,\n,,,\n\n",
        ",first,note,last,password,email\n1,Ann,\"two\nlines\",Lee,a b,a@b\n2,Bob,,Ray,007,\n",
        "first,last,password,email\nAnn,Lee,a b,a@b\nfirst,last,password,email\nBob,Ray,007,\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_string_equal(read_text(*state, files[i]).text, "[Ann|Lee|a b|a@b][Bob|Ray|007|]");
}

static void utf16_with_a_byte_order_mark_is_read(void **state)
{
    const char16_t text[] = u"\ufefffirst\tlast\tpassword\r\nAnn\tLee\tp\u00e4ss\u20ac\r\n";
    const size_t size = sizeof text - sizeof text[0];
    assert_string_equal(read_bytes(*state, text, size).text, "[Ann|Lee|p\u00e4ss\u20ac|]");
    assert_says(read_bytes(*state, text, size - 1), "save it as CSV UTF-8");
}

static void a_password_keeps_other_delimiters_and_quoted_spaces(void **state)
{
    assert_string_equal(
        read_text(*state, "first;last;password\nAnn;Lee;a,b,c,d\nBob;Ray;\" x;\"\"y \"\n").text,
        "[Ann|Lee|a,b,c,d|][Bob|Ray| x;\"y |]");
}

static void each_fault_names_its_line_and_cause(void **state)
{
    const char *const cases[][2] = {
        {"", "no line names the columns"},
        {"Ann,Lee,secret\n", "no line names the columns"},
        {"first,last,email\nAnn,Lee,a@b.c\n", "no line names the columns"},
        {"x\nfirst,last,password,Password\n", "line 2: there are two password columns"},
        {"first,last,password\r\n\r\nAnn,,a\r\n", "line 3: the last name is empty"},
        {"first,last,password\r\rAnn,Lee\r", "line 3: the password is empty"},
        {"first,last,password\nAnn,Lee,a,b\n", "line 2: there are 4 values but the header has 3"},
        {"first,last,password\nAnn,Lee,\"a\nb\"\n", "line 2: the password cannot be typed"},
        {"first,last,password,x\nAnn,Lee,a,\"b\r\nc\"\nBob,R y,b\n",
         "line 4: viewers cannot log in"},
        {"first,last,password\nAnn,Lee,a\nBob,Ray,\"b\nCy,Orr,c\n",
         "line 3: a quote is out of place"},
        {"first,last,password\nAnn,Lee,a\"b\n", "line 2: a quote is out of place"},
        {"first,last,password\r\nAnn,Lee,a\r\nBob,Ray,p\xe4ss\r\n", "line 3: this is not UTF-8"},
        {"first,last,password\nAnn,Lee,a\nBob,Ray,b\nANN,lee,c\n",
         "line 4: the name \"ann lee\" is also on line 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_says(read_text(*state, cases[i][0]), cases[i][1]);
    const char workbook[] = "PK\3\4\24\0\6\0";
    assert_says(read_bytes(*state, workbook, sizeof workbook), "save the file as CSV UTF-8");
}

static void files_past_a_limit_are_refused(void **state)
{
    const struct scratch_path path = scratch_path(*state, "large.csv");
    FILE *file = fopen(path.text, "w");
    assert_non_null(file);
    fputs("first,last,password\n", file);
    for (int i = 0; i <= SHEET_MAX_ROWS; i++)
        fprintf(file, "A,%d,p\n", i);
    fclose(file);
    assert_says(read_path(path.text), "more than 100000 accounts; split it");
    assert_int_equal(truncate(path.text, SHEET_MAX_BYTES + 1), 0);
    assert_says(read_path(path.text), "larger than 32 MiB; split it");

    char wide[512] = "first,last,password\nAnn,Lee,a";
    memset(wide + strlen(wide), ',', 400);
    assert_string_equal(read_text(*state, wide).text, "[Ann|Lee|a|]");
    wide[strlen(wide)] = 'x';
    assert_says(read_text(*state, wide), "line 2: more than 256 columns");
}

static void a_damaged_row_is_never_passed_over_in_silence(void **state)
{
    static const char DAMAGE[] = ",;\t\"\r\n \xff\xc3";
    for (unsigned seed = 0; seed < seed_count(300); seed++) {
        struct dice dice = {seed};
        char text[] = "Title\nfirst,last,password,email\nAnn,Lee,\"a,b\",a@b.c\nBob,Ray,b,\n";
        char *rows = strstr(text, "Ann");
        const uint32_t size = (uint32_t)strlen(rows);
        for (uint32_t i = 0; i <= seed % 4; i++)
            rows[dice_below(&dice, size)] = DAMAGE[dice_below(&dice, sizeof DAMAGE)];
        const struct transcript transcript = read_bytes(*state, text, sizeof text - 1);
        assert_true(strstr(transcript.text, "][") || strstr(transcript.text, "line"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(every_way_of_saving_gives_the_same_accounts),
        FOLDER_TEST(utf16_with_a_byte_order_mark_is_read),
        FOLDER_TEST(a_password_keeps_other_delimiters_and_quoted_spaces),
        FOLDER_TEST(each_fault_names_its_line_and_cause),
        FOLDER_TEST(files_past_a_limit_are_refused),
        FOLDER_TEST(a_damaged_row_is_never_passed_over_in_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
