#include "wire/llsd_scalar.h"

#include "wire/llsd_value.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

enum {
    /* The largest double, written without an exponent, has 309 digits. */
    WORD_SIZE = 384,
    MICROSECONDS_PER_S = 1000000,
};

/* The years 1000 to 9999. */
static const double earliest_date_s = -30610224000.0;
static const double latest_date_s = 253402300799.0;

static const char base16_digits[] = "0123456789abcdef0123456789ABCDEF";
static const char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool llsd_is_space(uint8_t character)
{
    return character == ' ' || character == '\t' || character == '\n' || character == '\r';
}

lludp_bytes llsd_trim(lludp_bytes text)
{
    while (text.size && llsd_is_space(text.data[text.size - 1]))
        text.size--;
    while (text.size && llsd_is_space(text.data[0]))
        text = (lludp_bytes){text.data + 1, text.size - 1};
    return text;
}

static int digit_value(const char *digits, unsigned bits, uint8_t character)
{
    const char *found = character ? strchr(digits, character) : NULL;
    return found ? (int)((found - digits) % (1 << bits)) : -1;
}

static bool copy_word(lludp_bytes text, char word[WORD_SIZE])
{
    text = llsd_trim(text);
    if (text.size >= WORD_SIZE)
        return false;
    if (text.size)
        memcpy(word, text.data, text.size);
    word[text.size] = '\0';
    return strlen(word) == text.size;
}

/* The host program may have chosen a locale with a decimal comma. The C locale is built in, so
 * asking for it allocates nothing. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

static double read_real(const char *word, char **end)
{
    locale_t previous = enter_c_locale();
    double real = strtod(word, end);
    leave_c_locale(previous);
    return real;
}

bool llsd_parse_real(lludp_bytes text, double *real)
{
    char word[WORD_SIZE];
    char *end = NULL;
    if (!copy_word(text, word))
        return false;
    *real = read_real(word, &end);
    return *end == '\0';
}

/* ISO 8601 in UTC. XML-RPC leaves out the dashes and the Z. */
static bool read_date(const char *word, double *unix_time_s)
{
    static const char *const layouts[] = {"%Y-%m-%dT%H:%M:%S", "%Y%m%dT%H:%M:%S", "%Y-%m-%d"};
    struct tm parts = {0};
    char *end = NULL;
    for (size_t i = 0; !end && i < sizeof layouts / sizeof layouts[0]; i++) {
        parts = (struct tm){0};
        end = strptime(word, layouts[i], &parts);
    }
    if (!end)
        return false;
    double fraction_s = *end == '.' ? read_real(end, &end) : 0;
    *unix_time_s = (double)timegm(&parts) + fraction_s;
    return fraction_s <= 1 && (*end == '\0' || strcmp(end, "Z") == 0);
}

static lludp_status made(lludp_llsd *created, lludp_llsd **value)
{
    *value = created;
    return created ? LLUDP_OK : LLUDP_NO_MEMORY;
}

/* Each digit holds `bits` bits. White space may be anywhere, and padding at the end. */
static lludp_status parse_digits(lludp_bytes text, const char *digits, unsigned bits,
                                 lludp_llsd **value)
{
    struct document decoded = {0};
    uint32_t pending = 0;
    unsigned pending_bits = 0;
    bool padded = false;
    for (size_t i = 0; i < text.size; i++) {
        padded |= text.data[i] == '=';
        if (text.data[i] == '=' || llsd_is_space(text.data[i]))
            continue;
        int digit = digit_value(digits, bits, text.data[i]);
        if (digit < 0 || padded) {
            document_fail(&decoded, LLUDP_MALFORMED);
            break;
        }
        pending = pending << bits | (uint32_t)digit;
        pending_bits += bits;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            document_put(&decoded, (char)(pending >> pending_bits));
        }
    }
    if (pending_bits >= bits)
        document_fail(&decoded, LLUDP_MALFORMED);
    if (decoded.status == LLUDP_OK)
        decoded.status = made(lludp_llsd_binary(document_bytes(&decoded)), value);
    free(decoded.data);
    return decoded.status;
}

lludp_status llsd_parse_base16(lludp_bytes text, lludp_llsd **value)
{
    return parse_digits(text, base16_digits, 4, value);
}

static lludp_status parse_boolean(const char *word, lludp_llsd **value)
{
    static const char *const spellings[] = {"1", "t", "true", "0", "f", "false", ""};
    enum { TRUE_SPELLINGS = 3 };
    for (size_t i = 0; i < sizeof spellings / sizeof spellings[0]; i++) {
        if (strcasecmp(word, spellings[i]) == 0)
            return made(lludp_llsd_boolean(i < TRUE_SPELLINGS), value);
    }
    return LLUDP_MALFORMED;
}

static lludp_status parse_word(lludp_llsd_type type, const char *word, lludp_llsd **value)
{
    char *end = NULL;
    switch (type) {
    case LLUDP_LLSD_BOOLEAN:
        return parse_boolean(word, value);
    case LLUDP_LLSD_INTEGER: {
        long long integer = strtoll(word, &end, 10);
        bool valid = !*end && integer >= INT32_MIN && integer <= INT32_MAX;
        return valid ? made(lludp_llsd_integer((int32_t)integer), value) : LLUDP_MALFORMED;
    }
    case LLUDP_LLSD_REAL: {
        double real = read_real(word, &end);
        return *end ? LLUDP_MALFORMED : made(lludp_llsd_real(real), value);
    }
    case LLUDP_LLSD_UUID: {
        lludp_uuid id = {{0}};
        bool valid = !*word || lludp_uuid_parse(word, strlen(word), &id);
        return valid ? made(lludp_llsd_uuid(id), value) : LLUDP_MALFORMED;
    }
    case LLUDP_LLSD_DATE: {
        double unix_time_s = 0;
        bool valid = !*word || read_date(word, &unix_time_s);
        return valid ? made(lludp_llsd_date(unix_time_s), value) : LLUDP_MALFORMED;
    }
    default:
        return *word ? LLUDP_MALFORMED : made(lludp_llsd_undefined(), value);
    }
}

lludp_status llsd_scalar_parse(lludp_llsd_type type, lludp_bytes text, lludp_llsd **value)
{
    if (type == LLUDP_LLSD_BINARY)
        return parse_digits(text, base64_digits, 6, value);
    if (type == LLUDP_LLSD_STRING || type == LLUDP_LLSD_URI) {
        bool has_nul = text.size && memchr(text.data, 0, text.size);
        return has_nul ? LLUDP_MALFORMED : made(llsd_from_bytes(type, text), value);
    }
    char word[WORD_SIZE];
    return copy_word(text, word) ? parse_word(type, word, value) : LLUDP_MALFORMED;
}

/* 15 digits where they read back exactly, so that 0.1 stays short. */
static void format_real(double real, char word[WORD_SIZE])
{
    locale_t previous = enter_c_locale();
    snprintf(word, WORD_SIZE, "%.15g", isnan(real) ? fabs(real) : real);
    if (strtod(word, NULL) != real && !isnan(real))
        snprintf(word, WORD_SIZE, "%.17g", real);
    leave_c_locale(previous);
}

static void format_date(double unix_time_s, char word[WORD_SIZE])
{
    unix_time_s = isnan(unix_time_s) ? 0 : fmax(earliest_date_s, fmin(latest_date_s, unix_time_s));
    double whole_s = floor(unix_time_s);
    long microseconds = lround((unix_time_s - whole_s) * MICROSECONDS_PER_S);
    time_t seconds = (time_t)whole_s + microseconds / MICROSECONDS_PER_S;
    microseconds %= MICROSECONDS_PER_S;

    struct tm parts;
    size_t length = strftime(word, WORD_SIZE, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts));
    if (microseconds)
        snprintf(word + length - 1, WORD_SIZE - length, ".%06ldZ", microseconds);
}

static void print_base64(struct document *document, lludp_bytes bytes)
{
    for (size_t start = 0; start < bytes.size; start += 3) {
        size_t count = bytes.size - start < 3 ? bytes.size - start : 3;
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)bytes.data[start + i] << (16 - 8 * i);
        char digits[] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= count; i++)
            digits[i] = base64_digits[group >> (18 - 6 * i) & 0x3F];
        document_write(document, digits, sizeof digits);
    }
}

void llsd_scalar_print(struct document *document, const lludp_llsd *value)
{
    char word[WORD_SIZE];
    switch (lludp_llsd_type_of(value)) {
    case LLUDP_LLSD_BOOLEAN:
    case LLUDP_LLSD_INTEGER:
        snprintf(word, sizeof word, "%" PRId32, lludp_llsd_as_integer(value));
        document_print(document, word);
        break;
    case LLUDP_LLSD_REAL:
        format_real(lludp_llsd_as_real(value), word);
        document_print(document, word);
        break;
    case LLUDP_LLSD_DATE:
        format_date(lludp_llsd_as_real(value), word);
        document_print(document, word);
        break;
    case LLUDP_LLSD_UUID:
        document_print(document, lludp_uuid_format(lludp_llsd_as_uuid(value)).text);
        break;
    case LLUDP_LLSD_BINARY:
        print_base64(document, lludp_llsd_as_binary(value));
        break;
    default:
        document_print_xml(document, lludp_llsd_as_string(value));
    }
}
