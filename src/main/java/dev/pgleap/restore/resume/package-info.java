/**
 * The journal of {@code --resume}, and what is left to do by it. Start at {@link
 * dev.pgleap.restore.resume.Resume}.
 */
package dev.pgleap.restore.resume;
