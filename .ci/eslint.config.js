const {configs} = require('@eslint/js');

module.exports = [configs.recommended, {
  languageOptions: {ecmaVersion: 2022, sourceType: 'script'},
  // The page's scripts share one scope, whose names the type checker knows and ESLint does not.
  rules: {'no-undef': 'off', 'no-unused-vars': ['error', {vars: 'local'}], 'max-len': ['error', 130]},
}];
