/* assets.h - the files of the web page and of reports, as the build embedded them. */
#pragma once

extern const char web_index[], web_icon[], web_style[];
/* Empty in a build without Chart.js. */
extern const char web_chart_script[];
/* The page and a report each need the common script first. */
extern const char web_common_script[], web_page_script[], web_report_script[];
/* The API's description, which campaign-schema writes. */
extern const char web_openapi[];
