export interface StorageEnv {
  ARTIFACTS: R2Bucket;
  /** What can be rebuilt from R2: the list of artifacts, and search. */
  INDEX: D1Database;
}

export interface RecordsEnv {
  /** Tenants, keys, repositories, the task list and usage. */
  RECORDS: D1Database;
  /** Encrypts tenants' secrets. */
  AGENTIKAS_SECRET_KEY: string;
}
