/* The members of a login's reply, which are the same in XML-RPC and in LLSD. */
#pragma once

#include "grid/economy.h"
#include "grid/preferences.h"
#include "login/destination.h"

/* The skeletons of the agent's inventory and of the library. */
bool reply_add_inventory(lludp_llsd *reply, struct db *db, lludp_uuid agent_id,
                         struct error *error);

bool reply_add_friends(lludp_llsd *reply, struct db *db, lludp_uuid agent_id, struct error *error);

/* The events of which the viewer is to remind its user. */
bool reply_add_reminders(lludp_llsd *reply, struct db *db, lludp_uuid agent_id,
                         struct error *error);

void reply_add_preferences(lludp_llsd *reply, const struct preferences *preferences);

/* Everything else that a successful login is told. */
void reply_add_arrival(lludp_llsd *reply, const struct session *session,
                       const struct admission *arrival, const char *label,
                       const struct destination *home, const char *greeting,
                       const struct economy *economy);

/* Viewers show `message`. The reason "key" makes them forget the password. */
lludp_llsd *reply_refusal(const char *reason, const char *message);
