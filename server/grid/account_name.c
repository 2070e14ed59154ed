/* What an account may be called.
 *
 * Viewers' login fields take only ASCII, split a name at a space or a dot, and drop everything from
 * an @ on. Names also travel in the line-based name-value text of an avatar. */
#include "grid/accounts.h"

#include <stdio.h>

#include "base/text.h"

static const char NAME_CHARACTERS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                      "0123456789-_'";
static const char SPACES[] = " \t";
static const char SEPARATORS[] = " \t.";

static bool take_part(const char *which, const char *text, size_t length, char *part,
                      struct error *error)
{
    const int shown = length < ACCOUNT_NAME_PART_SIZE ? (int)length : ACCOUNT_NAME_PART_SIZE;
    if (length == 0)
        return error_set_kind(error, ERROR_REFUSED, "the %s name is empty", which);
    if (strspn(text, NAME_CHARACTERS) < length)
        return error_set_kind(error, ERROR_REFUSED,
                              "viewers cannot log in with the %s name \"%.*s\"; use one word of "
                              "unaccented letters, digits, -, _ and '",
                              which, shown, text);
    if (length >= ACCOUNT_NAME_PART_SIZE)
        return error_set_kind(error, ERROR_REFUSED,
                              "the %s name \"%.*s...\" is too long; keep it to %d characters",
                              which, shown, text, ACCOUNT_NAME_PART_SIZE - 1);
    memcpy(part, text, length);
    part[length] = '\0';
    return true;
}

static bool take_trimmed_part(const char *which, const char *text, char *part, struct error *error)
{
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length > 0 && strchr(SPACES, text[length - 1]))
        length--;
    return take_part(which, text, length, part, error);
}

bool account_name_from_parts(const char *first, const char *last, struct account_name *name,
                             struct error *error)
{
    return take_trimmed_part("first", first, name->first, error) &&
           take_trimmed_part("last", last, name->last, error);
}

bool account_name_parse(const char *text, struct account_name *name, struct error *error)
{
    text += strspn(text, SPACES);
    const size_t first_length = strcspn(text, SEPARATORS);
    const char *last = text + first_length;
    if (*last == '.')
        last++;
    else if (last[strspn(last, SPACES)] == '\0')
        last = "Resident";
    return take_part("first", text, first_length, name->first, error) &&
           take_trimmed_part("last", last, name->last, error);
}

struct account_key account_name_key(const struct account_name *name)
{
    struct account_key key;
    char whole[sizeof key.text];
    snprintf(whole, sizeof whole, "%s %s", name->first, name->last);
    text_fold(key.text, sizeof key.text, whole);
    return key;
}

bool account_email_is_acceptable(const char *email, struct error *error)
{
    if (!*email)
        return true;
    if (strlen(email) >= ACCOUNT_EMAIL_SIZE)
        return error_set_kind(error, ERROR_REFUSED,
                              "the email address is too long; keep it to %d bytes",
                              ACCOUNT_EMAIL_SIZE - 1);
    /* The text is not quoted: in a row that has slipped it may be part of a password. */
    const char *at = strrchr(email, '@');
    if (!at || at == email || !at[1] || strchr(email, ' ') || !text_is_printable(email))
        return error_set_kind(error, ERROR_REFUSED,
                              "the email address is not like name@example.org; correct it or "
                              "leave it empty");
    return true;
}
