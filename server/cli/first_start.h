/* What `serve` does so that a newcomer can log in without having set anything up. */
#pragma once

#include <stdio.h>

#include "db/db.h"

/* If there is no account at all, creates the first admin and prints its name and random password,
 * which is never shown again. Call it before regions load, so that they find the estate's owner. */
bool first_start_create_admin(struct db *db, FILE *out, struct error *error);

/* Prints the login address and how to add it to Firestorm. Call it once logins are open. */
void first_start_print_directions(FILE *out, const char *base_url);
