# Sourced after tools/setup.sh. Where R has sparklyr, this installs Spark into the cache folder, finds
# or installs a Java that suits it, and sets FERROPCA_SPARK for the tests and benchmarks. It is set
# even if a step fails, so that the Spark tests then fail instead of being skipped.

spark_release=${FERROPCA_SPARK_RELEASE:-3.5.7}

# Spark 3.3 to 3.5 run on Java 8, 11 and 17, and Spark 4 needs 17.
case $spark_release in 3.*) java_releases='1\.8|11|17' ;; *) java_releases=17 ;; esac

find_java() {
  on_path=$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p') || true
  for home in "${JAVA_HOME:-}" "$on_path" "$ferropca_cache/java/lib/jvm" /usr/lib/jvm/* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if [ -n "$home" ] && "$home/bin/java" -version 2>&1 | grep -Eq "version \"($java_releases)[.\"]"; then
      echo "$home"
      return 0
    fi
  done
  return 1
}

# Installs the conda package $2 into the folder $1 of the cache, or else the Debian package $3.
install_for_spark() {
  echo "Installing $2 for Spark ..." >&2
  if [ -n "${conda_tool:-}" ]; then
    "$conda_tool" create --yes --quiet --prefix "$ferropca_cache/$1" --override-channels \
      --channel conda-forge "$2" >&2
  else
    install_debian_packages "$3"
  fi
}

# The Spark project publishes the whole of Spark in its pyspark package. Python is not used to run it.
install_spark() {
  python=python3
  if ! $python -m pip --version >/dev/null 2>&1; then
    install_for_spark pip pip python3-pip || return 1
    [ -z "${conda_tool:-}" ] || python=$ferropca_cache/pip/bin/python
  fi
  echo "Installing Spark $spark_release in $1 ..." >&2
  rm -rf "$1" "$1.partial"
  "$python" -m pip install --quiet --no-deps --target "$1.partial" "pyspark==$spark_release" >&2 &&
    mv "$1.partial" "$1"
}

if Rscript --vanilla -e 'quit(status = !nzchar(system.file(package = "sparklyr")))'; then
  spark_folder=$ferropca_cache/spark-$spark_release
  [ -d "$spark_folder/pyspark/jars" ] || install_spark "$spark_folder" ||
    echo "Spark could not be installed, so its tests will fail." >&2
  find_java >/dev/null || install_for_spark java openjdk=17 openjdk-17-jre-headless || true
  if spark_java=$(find_java); then
    export JAVA_HOME="$spark_java"
  else
    echo "No Java that suits Spark $spark_release was found, so the Spark tests will fail." >&2
  fi
  export FERROPCA_SPARK="$spark_folder/pyspark"
fi
