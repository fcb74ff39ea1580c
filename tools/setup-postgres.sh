# Sourced after tools/setup.sh. Where there is conda and R has odbc, `start_postgres FOLDER` installs
# PostgreSQL and its ODBC driver in FOLDER, starts a server that listens only on a socket there, and
# sets FERROPCA_POSTGRES for the tests. It is set even if a step fails, so that they then fail
# instead of being skipped. `stop_postgres` stops the server.

# PostgreSQL refuses to run as root. That is also why it is not kept in the cache, which is private.
as_postgres_owner() {
  if [ "$(id -u)" = 0 ]; then
    (cd / && setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@")
  else
    "$@"
  fi
}

start_postgres() {
  [ -n "${conda_tool:-}" ] || return 0
  Rscript --vanilla -e 'quit(status = !nzchar(system.file(package = "odbc")))' || return 0
  export FERROPCA_POSTGRES="$1"
  echo "Starting PostgreSQL in $1 ..." >&2
  mkdir -p "$1/server" && chmod 755 "$1" && chmod 700 "$1/server" &&
    { [ "$(id -u)" != 0 ] || chown nobody "$1/server"; } &&
    (umask 022 && "$conda_tool" create --yes --quiet --prefix "$1/programs" --override-channels \
      --channel conda-forge postgresql psqlodbc >&2) &&
    as_postgres_owner "$1/programs/bin/initdb" --pgdata "$1/server/data" --username ferropca \
      --auth trust --encoding UTF8 --locale C --no-sync >/dev/null &&
    as_postgres_owner "$1/programs/bin/pg_ctl" start --silent --wait --pgdata "$1/server/data" \
      --log "$1/server/log" --options "-c listen_addresses= -c fsync=off -k '$1/server'" ||
    echo "PostgreSQL could not be started, so its tests will fail." >&2
}

stop_postgres() {
  [ ! -f "$1/server/data/postmaster.pid" ] ||
    as_postgres_owner "$1/programs/bin/pg_ctl" stop --silent --mode immediate --pgdata "$1/server/data"
}
