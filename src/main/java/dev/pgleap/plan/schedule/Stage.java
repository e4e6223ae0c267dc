package dev.pgleap.plan.schedule;

/** How much of a step a job is handed. Only a foreign key on a large table comes in parts. */
public enum Stage {
  WHOLE,
  /** Adds the key as NOT VALID. */
  ADD_KEY,
  VALIDATE_KEY,
  /** Drops a key that failed, so that the whole step can meet and report the failure. */
  REMOVE_KEY
}
