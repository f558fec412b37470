"""Options for a short-lived Java, in which checking and optimising code would cost more than it gains."""

QUICK_START = [
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=256m",
    "-XX:+UseSerialGC",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:SymbolTableSize=524288",
    "-XX:MetaspaceSize=512m",
]
