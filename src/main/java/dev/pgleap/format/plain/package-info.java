/** Plain SQL dumps as archives, from files, pipes and compressed files: see formats/plain.md. */
package dev.pgleap.format.plain;
