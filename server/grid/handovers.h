/* An avatar on its way from one region to another.
 *
 * The row in `visits` says where an avatar is. A row in `handovers` is the source's offer to change
 * that, with what the avatar carries. The target's claim and the source's withdrawal both delete
 * it, so exactly one of them takes effect. Each may be repeated after a commit whose outcome is
 * unknown. Everything here runs inside the caller's transaction. */
#pragma once

#include "base/buffer.h"
#include "db/db.h"

struct handover {
    lludp_uuid account_id, session_id;
    lludp_uuid token; /* random */
    lludp_uuid from_region_id, to_region_id;
};

/* Replaces the account's earlier one. ERROR_REFUSED unless that session is in the source. */
bool handovers_offer(struct db *db, const struct handover *handover, lludp_bytes luggage,
                     struct error *error);

/* Moves the visit to the target, and replaces what `luggage` held. If an earlier claim has done so,
 * it succeeds and leaves `luggage` alone. ERROR_NOT_FOUND if the offer has been withdrawn or the
 * session has ended. */
bool handovers_claim(struct db *db, const struct handover *handover, struct buffer *luggage,
                     struct error *error);

enum handover_outcome {
    HANDOVER_STAYED,
    HANDOVER_LEFT,          /* and may have gone further since */
    HANDOVER_SESSION_ENDED, /* either way */
};

/* No claim succeeds afterwards. */
bool handovers_withdraw(struct db *db, const struct handover *handover,
                        enum handover_outcome *outcome, struct error *error);

/* For a region that starts: a crash leaves its offers behind. */
bool handovers_withdraw_all(struct db *db, lludp_uuid from_region_id, struct error *error);
