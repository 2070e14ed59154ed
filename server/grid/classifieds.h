/* Classified advertisements. One is shown, in search and to others, while its expires_at lies
 * ahead. Its rating, an enum rating_choice, is the higher of its own and its region's. */
#pragma once

#include "db/db.h"
