/* Invitations to make an account. Only a hash of an invitation's code is stored. All that writes
 * runs inside the caller's transaction. */
#pragma once

#include "db/db.h"
#include "grid/secret.h"

enum { INVITATIONS_MAX = 1000, INVITATION_NOTE_SIZE = 128 };

struct invitation {
    lludp_uuid id;
    char note[INVITATION_NOTE_SIZE];
    int64_t uses_left, expires_unix_s;
};

bool invitations_add(struct db *db, const struct invitation *invitation, const struct secret *code,
                     struct error *error);

/* Those that can still be used, the first to expire first. */
bool invitations_list(struct db *db,
                      void (*visit)(const struct invitation *invitation, void *context),
                      void *context, struct error *error);

/* ERROR_REFUSED unless it can still be used. */
bool invitations_find(struct db *db, const char *code, struct invitation *invitation,
                      struct error *error);
/* The same, and counts one use. */
bool invitations_use(struct db *db, const char *code, struct invitation *invitation,
                     struct error *error);

/* Fills in what it was. ERROR_NOT_FOUND if there is none. */
bool invitations_withdraw(struct db *db, lludp_uuid id, struct invitation *invitation,
                          struct error *error);
