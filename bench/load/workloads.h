/* Each runs against the server and prints what it measured. */
#pragma once

#include "load/options.h"

void run_join(const struct options *options);
void run_logins(const struct options *options);
void run_crowd(const struct options *options);
void run_flood(const struct options *options);
void run_soak(const struct options *options);
void run_teleports(const struct options *options);
