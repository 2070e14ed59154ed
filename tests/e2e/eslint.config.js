import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.nodeBuiltin },
    rules: {
      'no-restricted-properties': [
        'error',
        ...['toSorted', 'toReversed', 'toSpliced', 'with', 'groupBy', 'withResolvers'].map(
          (property) => ({ property, message: "Debian 12's Node 18 lacks it." }),
        ),
      ],
      eqeqeq: 'error',
      'max-len': ['error', { code: 100 }],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['server/admin/web/*.js'], languageOptions: { globals: globals.browser } },
];
