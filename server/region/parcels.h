/* Changing parcels. For the region's thread.
 *
 * Those that take an agent check its rights, and enter in the audit log what it could do only by an
 * estate's or a god's powers. A refusal is an ERROR_REFUSED for the user, and changes nothing. What
 * succeeds is shown to everyone at once and saved within a second. */
#pragma once

#include "region/state.h"
#include "world/land_access.h"
#include "world/land_terms.h"

/* For each agent: any of these may cost a pass over every object, or a message to everyone. */
enum { PARCELS_BURST = 60, PARCELS_PER_S = 5 };

/* The first step of every request to change or survey a parcel. */
bool parcels_admit_request(struct agent *agent, struct error *error);
/* The same, and the parcel; NULL after a refusal. */
struct parcel *parcels_find_for(const struct region *region, struct agent *agent, int32_t local_id,
                                struct error *error);

/* Notes "DEED the parcel NAME" unless the agent holds the parcel with those group powers. */
void parcels_audit(const struct region *region, const struct agent *agent,
                   const struct parcel *parcel, uint64_t powers, const char *deed);

/* As land_terms_change(). */
bool parcels_change(struct region *region, struct agent *agent, struct parcel *parcel,
                    struct parcel *wanted, struct terms_outcome *outcome, struct error *error);

/* One part of a new list. The first part of a transaction replaces the list, and others add to it.
 */
struct list_part {
    uint32_t list; /* PARCEL_ACCESS_... */
    lludp_uuid transaction_id;
    const struct parcel_access *entries;
    size_t count;
};

bool parcels_may_manage_list(const struct parcel *parcel, const struct agent *agent, uint32_t list,
                             struct error *error);
bool parcels_change_list(struct region *region, struct agent *agent, struct parcel *parcel,
                         const struct list_part *part, struct error *error);

/* These give the new piece, or the parcel that is left; NULL after a refusal. */
struct parcel *parcels_divide(struct region *region, struct agent *agent,
                              struct land_rectangle rectangle, struct error *error);
struct parcel *parcels_join(struct region *region, struct agent *agent,
                            struct land_rectangle rectangle, struct error *error);

enum parcel_transfer {
    TRANSFER_ABANDON,    /* these three: to the estate's owner */
    TRANSFER_RECLAIM,    /* by a manager */
    TRANSFER_TO_CONTENT, /* by a god; nobody else may build there or bring objects in */
    TRANSFER_DEED,       /* to its group */
    TRANSFER_FORCE,      /* by a god, to anyone */
};

/* Only the last two read `owner_id`. */
bool parcels_transfer(struct region *region, struct agent *agent, struct parcel *parcel,
                      enum parcel_transfer transfer, lludp_uuid owner_id, struct error *error);

/* As land_terms_pass(), and publishes it. */
void parcels_pass(struct region *region, struct parcel *parcel, lludp_uuid owner_id, bool is_group);

/* After any other change to a parcel: saves it, tells those on it, and removes those among them
 * whom it no longer lets in. */
void parcels_publish(struct region *region, const struct parcel *parcel);
