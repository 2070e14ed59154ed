/* The parameters of estate methods, which are all text. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "viewer/estate.h"

static bool refuse(struct error *error, const char *text, const char *expected)
{
    return error_set_kind(error, ERROR_REFUSED, "\"%.*s\" is not %s",
                          (int)text_prefix_size(text, 40), text, expected);
}

bool parameter_flag(const char *text, bool *flag, struct error *error)
{
    static const char *const SPELLINGS[][2] = {
        {"n", "y"}, {"no", "yes"}, {"0", "1"}, {"f", "t"}, {"false", "true"}};
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof SPELLINGS[0]; i++) {
        *flag = strcasecmp(text, SPELLINGS[i][1]) == 0;
        if (*flag || strcasecmp(text, SPELLINGS[i][0]) == 0)
            return true;
    }
    return refuse(error, text, "yes or no");
}

bool parameter_number(const char *text, float *number, struct error *error)
{
    char *end;
    *number = strtof(text, &end);
    return (end != text && !*end && isfinite(*number)) || refuse(error, text, "a number");
}

bool parameter_integer(const char *text, int64_t low, int64_t high, int64_t *integer,
                       struct error *error)
{
    char *end;
    errno = 0;
    *integer = strtoll(text, &end, 10);
    return (end != text && !*end && errno == 0 && *integer >= low && *integer <= high) ||
           refuse(error, text, "a whole number within range");
}

bool parameter_id(const char *text, lludp_uuid *id, struct error *error)
{
    return lludp_uuid_parse(text, strlen(text), id) || refuse(error, text, "an id");
}

const struct prim *parameter_prim(const char *text, const struct world *world, struct error *error)
{
    int64_t local_id;
    if (!parameter_integer(text, 0, UINT32_MAX, &local_id, error))
        return NULL;
    const struct prim *prim = world_find_prim(world, (uint32_t)local_id);
    if (!prim)
        error_set_kind(error, ERROR_REFUSED, "there is no such object");
    return prim;
}

bool parameter_words(const char *text, size_t count, struct words *words, struct error *error)
{
    text_copy(words->storage, sizeof words->storage, text);
    char *rest = NULL;
    const char *word = strtok_r(words->storage, " ", &rest);
    size_t found = 0;
    for (; word && found < count; word = strtok_r(NULL, " ", &rest))
        words->each[found++] = word;
    if (found == count && !word)
        return true;
    refuse(error, text, "the right number of words");
    return false;
}
