#include "login/form.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { START_SIZE = 256 };

static const char *text_of(const lludp_llsd *members, const char *key)
{
    return lludp_llsd_as_string(lludp_llsd_get(members, key));
}

/* Some clients put all of "first.last" in `first`, with no last name or the default one. */
static bool read_name(const lludp_llsd *members, struct account_name *name)
{
    struct error ignored;
    const char *first = text_of(members, "first");
    const char *last = text_of(members, "last");
    if (!*first)
        return account_name_parse(text_of(members, "username"), name, &ignored);
    if (!*last || strcasecmp(last, "Resident") == 0)
        return account_name_parse(first, name, &ignored);
    return account_name_from_parts(first, last, name, &ignored);
}

/* Cuts "&NUMBER" off the end of `text`. */
static bool cut_coordinate(char *text, float *coordinate)
{
    char *separator = strrchr(text, '&');
    if (!separator)
        return false;
    char *end = NULL;
    *coordinate = strtof(separator + 1, &end);
    *separator = '\0';
    return end > separator + 1 && *end == '\0' && isfinite(*coordinate);
}

/* "Region&x&y&z", or a name alone. */
static void read_place(const char *place, struct login_form *form)
{
    char name[START_SIZE];
    text_copy(name, sizeof name, place);
    form->has_position = cut_coordinate(name, &form->position.z) &&
                         cut_coordinate(name, &form->position.y) &&
                         cut_coordinate(name, &form->position.x);
    if (!text_fold(form->region_name, sizeof form->region_name, form->has_position ? name : place))
        form->region_name[0] = '\0';
}

void login_form_read(const lludp_llsd *members, struct login_form *form)
{
    static const char place_prefix[] = "uri:";
    *form = (struct login_form){.digest = password_digest_from_login(text_of(members, "passwd"))};
    form->has_name = read_name(members, &form->name);

    const char *start = text_of(members, "start");
    if (strcasecmp(start, "home") == 0) {
        form->start = LOGIN_START_HOME;
    } else if (strncasecmp(start, place_prefix, strlen(place_prefix)) == 0) {
        form->start = LOGIN_START_NAMED;
        read_place(start + strlen(place_prefix), form);
    }
    snprintf(form->viewer, sizeof form->viewer, "%.48s %.32s", text_of(members, "channel"),
             text_of(members, "version"));
}
