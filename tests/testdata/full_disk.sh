# Runs in a mount namespace of its own, among the transcripts' common files. $1 is Python.
python=$1
mkdir disk cache
mount -t tmpfs -o size=2m none disk
mount -t tmpfs -o size=8k none cache
cp ./*.* disk
export EXTBUILD_CACHE="$PWD/cache"
cd disk

set_value() { echo "long value(void) { return $1; }" >value.c; }

# The cache is full from the start. The project's disk runs out at each stage of a build in turn.
extbuild build
good=1 failures=0
for room in 0 4 8 12 16 24 32 48 400; do
    value=$((room + 2))
    set_value $value
    cat /dev/zero >filler || truncate -s -${room}k filler
    if extbuild build; then good=$value; else
        [ $? = 1 ]
        failures=$((failures + 1))
    fi
    "$python" -BS expect.py $good
    rm filler
    extbuild build
    "$python" -BS expect.py $value
    good=$value
done
[ $failures -gt 0 ]

# With a read-only cache, builds are still incremental.
mount -o remount,ro,bind "$EXTBUILD_CACHE"
set_value 999
extbuild build 2>log
grep 'compile value.c' log
grep 'compile m.c' log && exit 1
"$python" -BS expect.py 999
