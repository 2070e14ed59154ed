/* A whole world in one file, which is a SQLite database. Errors speak of the file as "it". */
#pragma once

#include <limits.h>

#include "db/copy.h"
#include "region/soundness.h"

/* Of one moment, so servers may be running. The file appears only once it is whole and on disk. */
bool backup_save(struct db *db, const char *path, struct db_copy_totals *totals,
                 struct error *error);

/* A backup is copied and checked before anything is replaced, and is never changed itself. */
struct restoration {
    const char *path;
    struct soundness contents;  /* as soundness_check() takes it */
    char former_path[PATH_MAX]; /* where the folder's earlier world is now; empty if it had none */
};

/* Refused while anything has the folder's world open. That world may be damaged. */
bool backup_restore_to_folder(struct restoration *restoration, const char *folder,
                              struct error *error);

/* Refuses a database that holds a world. */
bool backup_restore_to_postgres(struct restoration *restoration, const char *url,
                                struct error *error);
