/* Checking, cutting, folding and escaping UTF-8. None of it depends on the process's locale. */
#include "base/text.h"

#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

#include <lludp/types.h>

enum { UTF8_MAX_CHARACTER_BYTES = 4 };

/* The bytes of the character that `text` starts with; 0 if it is malformed or the end. */
static size_t character_size(const char *text)
{
    const size_t available = strnlen(text, UTF8_MAX_CHARACTER_BYTES);
    for (size_t size = 1; size <= available; size++) {
        if (lludp_utf8_prefix(text, size) == size)
            return size;
    }
    return 0;
}

/* U+0000 to U+001F and U+007F to U+009F, given a well-formed character. */
static bool is_control(const char *character)
{
    const unsigned char *bytes = (const unsigned char *)character;
    return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

bool text_is_printable(const char *text)
{
    while (*text) {
        const size_t size = character_size(text);
        if (size == 0 || is_control(text))
            return false;
        text += size;
    }
    return true;
}

bool text_make_printable(char *text)
{
    bool is_changed = false;
    while (*text) {
        const size_t size = character_size(text);
        const size_t step = size > 0 ? size : 1;
        if (size == 0 || is_control(text)) {
            memset(text, size > 0 ? ' ' : '?', step);
            is_changed = true;
        }
        text += step;
    }
    return is_changed;
}

size_t text_prefix_size(const char *text, size_t character_count)
{
    size_t size = 0;
    for (size_t i = 0; i < character_count; i++)
        size += character_size(text + size);
    return size;
}

bool text_copy(char *out, size_t size, const char *text)
{
    const size_t length = lludp_utf8_prefix(text, strnlen(text, size - 1));
    memcpy(out, text, length);
    out[length] = '\0';
    return text[length] == '\0';
}

/* Appends to a terminated buffer, if all of the piece fits. */
static bool append(char *out, size_t size, size_t *length, const char *piece, size_t piece_size)
{
    if (piece_size >= size - *length)
        return false;
    memcpy(out + *length, piece, piece_size);
    *length += piece_size;
    out[*length] = '\0';
    return true;
}

static locale_t utf8_locale;

static void load_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* Writes the lower-case form to `lower` and returns its size. */
static size_t fold_character(const char *character, size_t size, char *lower)
{
    if (size == 1) {
        lower[0] =
            (char)(*character >= 'A' && *character <= 'Z' ? *character + ('a' - 'A') : *character);
        return 1;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8_locale);
    if (!utf8_locale) {
        memcpy(lower, character, size);
        return size;
    }
    const locale_t previous = uselocale(utf8_locale);
    mbstate_t state = {0};
    wchar_t wide = 0;
    mbrtowc(&wide, character, size, &state);
    const size_t lower_size = wcrtomb(lower, (wchar_t)towlower((wint_t)wide), &state);
    uselocale(previous);
    return lower_size;
}

bool text_fold(char *out, size_t size, const char *text)
{
    size_t length = 0;
    out[0] = '\0';
    while (*text) {
        char lower[MB_LEN_MAX];
        const size_t step = character_size(text);
        if (step == 0 || !append(out, size, &length, lower, fold_character(text, step, lower)))
            return false;
        text += step;
    }
    return true;
}

void text_escape(char *out, size_t size, const char *text)
{
    size_t length = 0;
    out[0] = '\0';
    for (bool fits = true; fits && *text;) {
        const size_t step = character_size(text);
        if (step > 0 && !is_control(text)) {
            fits = append(out, size, &length, text, step);
            text += step;
        } else {
            char escape[sizeof "\\xff"];
            snprintf(escape, sizeof escape, "\\x%02x", (unsigned char)*text++);
            fits = append(out, size, &length, escape, sizeof escape - 1);
        }
    }
}

bool text_replace(char **owned, const char *text, size_t length)
{
    char *copy = strndup(text, length);
    if (!copy)
        return false;
    free(*owned);
    *owned = copy;
    return true;
}
