// A page may hold any of the sections: a notebook's plot has one.

startDownloads();
const directory = openDirectory(), map = byId("map") && startMap(directory);
if (byId("clusters")) startRoster(map);
if (byId("command")) startRepeat();
if (byId("search")) startSearch(directory, map);
if (byId("compared")) startCompare();
if (byId("flow")) startFlows();
