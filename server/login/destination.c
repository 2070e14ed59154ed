#include "login/destination.h"

#include "base/text.h"

static struct destination fallback(const struct login_config *config, const char *label)
{
    float middle_m = (float)region_identity(config->regions[0])->size_m / 2;
    return (struct destination){
        config->regions[0], REGION_START_DEFAULT, {middle_m, middle_m, 0}, {1, 0, 0}, label};
}

static struct destination saved_place(const struct login_config *config,
                                      const struct account_place *place, enum region_start start,
                                      const char *label)
{
    for (size_t i = 0; i < config->region_count; i++) {
        if (lludp_uuid_equal(region_identity(config->regions[i])->id, place->region_id))
            return (struct destination){config->regions[i], start, place->position, place->look_at,
                                        label};
    }
    /* Someone who has no such place yet has not been moved from anywhere. */
    struct destination destination =
        fallback(config, lludp_uuid_is_null(place->region_id) ? label : "safe");
    if (start == REGION_START_LAST)
        destination.start = REGION_START_LAST_OR_DEFAULT;
    return destination;
}

static struct destination named_place(const struct login_config *config,
                                      const struct login_form *form)
{
    for (size_t i = 0; i < config->region_count; i++) {
        char name[REGIONS_NAME_SIZE];
        text_fold(name, sizeof name, region_identity(config->regions[i])->name);
        if (strcmp(name, form->region_name) == 0)
            return (struct destination){config->regions[i],
                                        form->has_position ? REGION_START_NAMED
                                                           : REGION_START_DEFAULT,
                                        form->position,
                                        {1, 0, 0},
                                        "url"};
    }
    return fallback(config, "safe");
}

struct destination destination_home(const struct login_config *config,
                                    const struct account *account)
{
    return saved_place(config, &account->home, REGION_START_AT, "home");
}

struct destination destination_of(const struct login_config *config, const struct login_form *form,
                                  const struct account *account)
{
    switch (form->start) {
    case LOGIN_START_HOME:
        return destination_home(config, account);
    case LOGIN_START_NAMED:
        return named_place(config, form);
    default:
        return saved_place(config, &account->last_place, REGION_START_LAST, "last");
    }
}
