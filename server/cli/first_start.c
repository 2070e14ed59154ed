/* The first admin, and directions for connecting. */
#include "cli/first_start.h"

#include "base/random.h"
#include "grid/accounts.h"
#include "grid/estate.h"

struct first_admin {
    struct new_account details;
    bool was_created;
};

static bool create_if_still_first(struct db *db, void *context, struct error *error)
{
    struct first_admin *admin = context;
    int64_t count;
    if (!accounts_count(db, &count, error))
        return false;
    admin->was_created = count == 0;
    lludp_uuid id;
    return !admin->was_created || accounts_create(db, &admin->details, &id, error);
}

static bool mention_missing_owner(struct db *db, FILE *out, struct error *error)
{
    struct estate estate;
    if (!estate_load(db, ESTATE_FIRST_ID, &estate, error))
        return false;
    if (lludp_uuid_is_null(estate.owner_id))
        fputs("Nobody owns this world yet. To make an admin who does, run this and restart:\n"
              "  skerry user add --data DIR \"First Last\" --password-stdin --admin\n\n",
              out);
    return true;
}

bool first_start_create_admin(struct db *db, FILE *out, struct error *error)
{
    int64_t count;
    if (!accounts_count(db, &count, error))
        return false;
    if (count > 0)
        return mention_missing_owner(db, out, error);

    /* 80 bits, and no client cuts it. */
    char password[PASSWORD_SHORT_FORM_CHARACTERS + 1];
    random_token(password, sizeof password);
    struct first_admin admin = {.details = {.name = {"Skerry", "Admin"}, .is_admin = true}};
    if (!password_hash(password, &admin.details.password, error) ||
        !db_transaction(db, create_if_still_first, &admin, error))
        return false;
    if (admin.was_created) {
        fprintf(out,
                "Created the first admin. Note the password: it is not shown again.\n"
                "  Name:      %s %s\n"
                "  Password:  %s\n\n",
                admin.details.name.first, admin.details.name.last, password);
        fflush(out);
    }
    return true;
}

void first_start_print_directions(FILE *out, const char *base_url)
{
    fprintf(out,
            "Login address: %s/\n\n"
            "To connect with Firestorm (its OpenSim build):\n"
            "  1. Open Preferences > OpenSim.\n"
            "  2. Paste the login address under \"Add new grid\", then press Apply and OK.\n"
            "  3. Choose that grid on the login screen, and enter your name and password.\n\n",
            base_url);
    fflush(out);
}
