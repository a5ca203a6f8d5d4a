// Where these two exist, React's development build reports every render to the browser's profiler, which no
// test reads. Its warnings and Strict Mode do not depend on them.
Object.assign(console, { createTask: undefined, timeStamp: undefined })
