/**
 * The dry run, which has the server judge a restore by trying it and rolling back. Start at {@link
 * dev.pgleap.restore.trial.DryRun}.
 */
package dev.pgleap.restore.trial;
