typedef int forced;
