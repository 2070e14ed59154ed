/* Reads a configuration file: lines of `key = value`, as serve_options.h takes them. */
#pragma once

#include "cli/serve_options.h"

/* In a data folder, it is read when no other is named. */
#define CONFIG_FILE_NAME "skerry.ini"

/* Paths in it start from its own folder. The error names the file and the line. */
bool config_file_read(struct serve_options *options, const char *path, struct error *error);
