/* Shows what soundness_check() finds, on standard output. */
#pragma once

#include "region/soundness.h"

/* Either serves as its `report`. They show only the first few of each kind. */
void findings_print(const struct soundness *soundness, enum finding kind, const char *text);
void findings_print_damage(const struct soundness *soundness, enum finding kind, const char *text);

void findings_print_totals(const struct soundness *soundness);
