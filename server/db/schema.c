/* Every table. Once a version is released its script never changes: add another to the list.
 *
 * A name_key is the name in lower case. Times are seconds since 1970. */
#include "db/migrate.h"

static const char VERSION_1[] =
    "CREATE TABLE accounts ("
    "  id {uuid} NOT NULL PRIMARY KEY,"
    "  first_name {text} NOT NULL,"
    "  last_name {text} NOT NULL,"
    "  name_key {text} NOT NULL UNIQUE,"
    "  password_hash {text} NOT NULL,"
    "  email {text} NOT NULL,"
    "  god_level {integer} NOT NULL,"
    "  created_at {integer} NOT NULL"
    ");"

    /* Home and last place. They outlive their region, so region_id is no foreign key. */
    "CREATE TABLE account_places ("
    "  account_id {uuid} NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,"
    "  kind {integer} NOT NULL,"
    "  region_id {uuid} NOT NULL,"
    "  x {real} NOT NULL, y {real} NOT NULL, z {real} NOT NULL,"
    "  look_x {real} NOT NULL, look_y {real} NOT NULL, look_z {real} NOT NULL,"
    "  PRIMARY KEY (account_id, kind)"
    ") {clustered};"

    "CREATE TABLE account_preferences ("
    "  account_id {uuid} NOT NULL PRIMARY KEY REFERENCES accounts (id) ON DELETE CASCADE,"
    "  hover_height_m {real} NOT NULL,"
    "  group_mask {integer} NOT NULL,"
    "  everyone_mask {integer} NOT NULL,"
    "  next_owner_mask {integer} NOT NULL,"
    "  rating {integer} NOT NULL,"
    "  language {text} NOT NULL,"
    "  language_is_public {integer} NOT NULL"
    ") {clustered};"

    "CREATE TABLE estates ("
    "  id {integer} NOT NULL PRIMARY KEY,"
    "  name {text} NOT NULL,"
    "  owner_id {uuid} REFERENCES accounts (id)"
    ");"

    /* The epoch rises whenever a process takes the region, which ends earlier holders' writes. */
    "CREATE TABLE regions ("
    "  id {uuid} NOT NULL PRIMARY KEY,"
    "  name {text} NOT NULL,"
    "  name_key {text} NOT NULL UNIQUE,"
    "  estate_id {integer} NOT NULL REFERENCES estates (id),"
    "  grid_x {integer} NOT NULL,"
    "  grid_y {integer} NOT NULL,"
    "  size_m {integer} NOT NULL,"
    "  port_offset {integer} NOT NULL UNIQUE,"
    "  epoch {integer} NOT NULL DEFAULT 0"
    ");"

    /* What a region holds; region/storage_form.c gives the form of the blobs. A region with no row
     * in worlds has never been loaded. No id at or past a limit has been used under the cache id.
     * An owner is the null id until the estate has one. */
    "CREATE TABLE worlds ("
    "  region_id {uuid} NOT NULL PRIMARY KEY REFERENCES regions (id),"
    "  cache_id {uuid} NOT NULL,"
    "  local_id_limit {integer} NOT NULL,"
    "  crc_limit {integer} NOT NULL,"
    "  settings {blob} NOT NULL"
    ");"
    "CREATE TABLE terrain_patches ("
    "  region_id {uuid} NOT NULL REFERENCES regions (id),"
    "  x {integer} NOT NULL,"
    "  y {integer} NOT NULL,"
    "  heights {blob} NOT NULL,"
    "  baked {blob}," /* NULL if the same */
    "  PRIMARY KEY (region_id, y, x)"
    ");"
    "CREATE TABLE parcels ("
    "  region_id {uuid} NOT NULL REFERENCES regions (id),"
    "  local_id {integer} NOT NULL,"
    "  owner_id {uuid} NOT NULL,"
    "  record {blob} NOT NULL,"
    "  bitmap {blob} NOT NULL,"
    "  PRIMARY KEY (region_id, local_id)"
    ");"

    /* The place is a parcel's id, or the null id for the region. The cycle is binary LLSD. */
    "CREATE TABLE environments ("
    "  region_id {uuid} NOT NULL REFERENCES regions (id),"
    "  place_id {uuid} NOT NULL,"
    "  day_length_s {integer} NOT NULL,"
    "  day_offset_s {integer} NOT NULL,"
    "  flags {integer} NOT NULL,"
    "  altitude_1_m {real} NOT NULL, altitude_2_m {real} NOT NULL, altitude_3_m {real} NOT NULL,"
    "  day_cycle {blob} NOT NULL,"
    "  PRIMARY KEY (region_id, place_id)"
    ");"

    /* A linkset is one row, under its root's id, so that it is never stored in part. */
    "CREATE TABLE objects ("
    "  id {uuid} NOT NULL PRIMARY KEY,"
    "  region_id {uuid} NOT NULL REFERENCES regions (id),"
    "  owner_id {uuid} NOT NULL,"
    "  record {blob} NOT NULL"
    ");"
    "CREATE INDEX objects_by_region ON objects (region_id);"

    /* Keeps any prim from being in two places. */
    "CREATE TABLE prim_ids ("
    "  id {uuid} NOT NULL PRIMARY KEY,"
    "  region_id {uuid} NOT NULL REFERENCES regions (id)"
    ") {clustered};"

    /* Elements of archives that the server does not interpret. The id is their 128-bit BLAKE2b. */
    "CREATE TABLE kept_xml ("
    "  id {uuid} NOT NULL PRIMARY KEY,"
    "  xml {blob} NOT NULL"
    ");"

    /* The hash is 256-bit BLAKE2b. Content is cut up so that a range can be read by itself. */
    "CREATE TABLE asset_contents ("
    "  hash {blob} NOT NULL PRIMARY KEY,"
    "  size {integer} NOT NULL"
    ") {clustered};"
    "CREATE TABLE asset_chunks ("
    "  content_hash {blob} NOT NULL REFERENCES asset_contents (hash) ON DELETE CASCADE,"
    "  start {integer} NOT NULL,"
    "  data {blob} NOT NULL,"
    "  PRIMARY KEY (content_hash, start)"
    ");"
    "CREATE TABLE assets ("
    "  id {uuid} NOT NULL PRIMARY KEY,"
    "  type {integer} NOT NULL,"
    "  content_hash {blob} NOT NULL REFERENCES asset_contents (hash),"
    "  created_at {integer} NOT NULL"
    ") {clustered};"
    "CREATE INDEX assets_by_content ON assets (content_hash);"

    /* A NULL limit is the default one. */
    "CREATE TABLE upload_quotas ("
    "  account_id {uuid} NOT NULL PRIMARY KEY REFERENCES accounts (id) ON DELETE CASCADE,"
    "  used_bytes {integer} NOT NULL,"
    "  limit_bytes {integer}"
    ") {clustered};"

    /* Baked textures, numbered for each account in the order in which they came or came off. */
    "CREATE TABLE uploaded_bakes ("
    "  asset_id {uuid} NOT NULL PRIMARY KEY REFERENCES assets (id) ON DELETE CASCADE,"
    "  account_id {uuid} NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,"
    "  serial {integer} NOT NULL,"
    "  size {integer} NOT NULL,"
    "  is_worn {integer} NOT NULL"
    ") {clustered};"
    "CREATE INDEX uploaded_bakes_by_account ON uploaded_bakes (account_id, serial);"

    /* `bakes` is the ids in the order of their slots; a null one stands for the default. */
    "CREATE TABLE appearances ("
    "  account_id {uuid} NOT NULL PRIMARY KEY REFERENCES accounts (id) ON DELETE CASCADE,"
    "  height_m {real} NOT NULL,"
    "  parameters {blob} NOT NULL,"
    "  bakes {blob} NOT NULL"
    ");"

    /* The hashes by which a viewer asks for its earlier bakes. Each goes when its bake does. */
    "CREATE TABLE cached_bakes ("
    "  account_id {uuid} NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,"
    "  slot {integer} NOT NULL,"
    "  cache_id {uuid} NOT NULL,"
    "  asset_id {uuid} NOT NULL REFERENCES assets (id) ON DELETE CASCADE,"
    "  serial {integer} NOT NULL,"
    "  PRIMARY KEY (account_id, slot, cache_id)"
    ") {clustered};"
    "CREATE INDEX cached_bakes_by_asset ON cached_bakes (asset_id);"

    /* Viewers choose ids, so the owner is part of every key: nobody can take or probe for another's
     * id, and no row can lie in another's folder. The library's owner is no account. */
    "CREATE TABLE inventory_folders ("
    "  owner_id {uuid} NOT NULL,"
    "  id {uuid} NOT NULL,"
    "  parent_id {uuid},"
    "  name {text} NOT NULL,"
    "  type {integer} NOT NULL,"
    "  version {integer} NOT NULL,"
    "  PRIMARY KEY (owner_id, id),"
    "  FOREIGN KEY (owner_id, parent_id) REFERENCES inventory_folders (owner_id, id)"
    ");"
    "CREATE INDEX inventory_folders_by_parent ON inventory_folders (owner_id, parent_id);"
    "CREATE INDEX inventory_folders_by_type ON inventory_folders (owner_id, type);"

    /* A link keeps its target's id in asset_id. */
    "CREATE TABLE inventory_items ("
    "  owner_id {uuid} NOT NULL,"
    "  id {uuid} NOT NULL,"
    "  folder_id {uuid} NOT NULL,"
    "  asset_id {uuid} NOT NULL,"
    "  asset_type {integer} NOT NULL,"
    "  inventory_type {integer} NOT NULL,"
    "  name {text} NOT NULL,"
    "  description {text} NOT NULL,"
    "  flags {integer} NOT NULL,"
    "  created_at {integer} NOT NULL,"
    "  creator_id {uuid} NOT NULL,"
    "  last_owner_id {uuid} NOT NULL,"
    "  group_id {uuid} NOT NULL,"
    "  is_group_owned {integer} NOT NULL,"
    "  base_mask {integer} NOT NULL,"
    "  owner_mask {integer} NOT NULL,"
    "  group_mask {integer} NOT NULL,"
    "  everyone_mask {integer} NOT NULL,"
    "  next_owner_mask {integer} NOT NULL,"
    "  sale_type {integer} NOT NULL,"
    "  sale_price {integer} NOT NULL,"
    "  PRIMARY KEY (owner_id, id),"
    "  FOREIGN KEY (owner_id, folder_id) REFERENCES inventory_folders (owner_id, id)"
    ");"
    "CREATE INDEX inventory_items_by_folder ON inventory_items (owner_id, folder_id, asset_type);"
    "CREATE INDEX inventory_gestures ON inventory_items (owner_id, flags) WHERE asset_type = 21;"

    /* Counting a large inventory at every addition would take longer than the addition. */
    "CREATE TABLE inventory_sizes ("
    "  owner_id {uuid} NOT NULL PRIMARY KEY,"
    "  item_count {integer} NOT NULL"
    ") {clustered};";

static const char *const MIGRATIONS[] = {VERSION_1};

const struct db_schema SKERRY_SCHEMA = {MIGRATIONS, sizeof MIGRATIONS / sizeof MIGRATIONS[0]};
