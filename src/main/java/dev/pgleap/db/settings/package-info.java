/** Where to connect and as whom: libpq's strings, variables, service and password files. */
package dev.pgleap.db.settings;
