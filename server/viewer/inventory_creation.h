/* Items that get their asset from an upload over UDP. */
#pragma once

#include "viewer/subjects.h"

/* Gives an item the upload of that transaction once it has arrived, and tells the viewer. */
void inventory_save_upload(const struct frontend *frontend, lludp_client *client,
                           lludp_uuid item_id, lludp_uuid transaction_id);
